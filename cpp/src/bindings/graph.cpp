#include "bindings.hpp"

namespace netemb::bindings {

void bind_graph(py::module_& /*module*/) {}

}  // namespace netemb::bindings
