// The kernels for search, compiled once per value of NETEMB_LEVEL.
#include "netemb/kernels/screening.hpp"
#include "netemb/kernels/search.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

extern const SearchKernels kSearchKernels;
const SearchKernels kSearchKernels = {.measure = measure, .screen = screen};

}  // namespace netemb::kernels::NETEMB_LEVEL
