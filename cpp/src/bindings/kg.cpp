// The module netemb._core.kg.
#include "bindings.hpp"

namespace netemb::bindings {

void bind_kg(py::module_& /*module*/) {}

}  // namespace netemb::bindings
