#include "bindings.hpp"

namespace netemb::bindings {

void bind_training(py::module_& /*module*/) {}

}  // namespace netemb::bindings
