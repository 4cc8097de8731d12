// The kernels for knowledge graphs, compiled once per value of NETEMB_LEVEL.
#include "netemb/kernels/triples.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

extern const TripleKernels kTripleKernels;
const TripleKernels kTripleKernels = {};

}  // namespace netemb::kernels::NETEMB_LEVEL
