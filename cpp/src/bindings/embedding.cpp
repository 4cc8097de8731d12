#include "bindings.hpp"

namespace netemb::bindings {

void bind_embedding(py::module_& /*module*/) {}

}  // namespace netemb::bindings
