// The module netemb._core.nn.
#include "bindings.hpp"

namespace netemb::bindings {

void bind_nn(py::module_& /*module*/) {}

}  // namespace netemb::bindings
