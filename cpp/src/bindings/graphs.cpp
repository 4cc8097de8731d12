// The module netemb._core.graphs.
#include "bindings.hpp"

namespace netemb::bindings {

void bind_graphs(py::module_& /*module*/) {}

}  // namespace netemb::bindings
