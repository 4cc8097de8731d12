// The kernels for one instruction set. The build compiles this file once per value of NETEMB_LEVEL.
#include "netemb/kernels/algebra.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/kernels/pairs.hpp"
#include "netemb/kernels/tile.hpp"

#define NETEMB_QUOTE(name) #name
#define NETEMB_NAME(name) NETEMB_QUOTE(name)

namespace netemb::kernels::NETEMB_LEVEL {

extern const TripleKernels kTripleKernels;
extern const MessageKernels kMessageKernels;
extern const SearchKernels kSearchKernels;
extern const Kernels kKernels;
const Kernels kKernels = {
    .level = NETEMB_NAME(NETEMB_LEVEL),
    .triples = &kTripleKernels,
    .messages = &kMessageKernels,
    .search = &kSearchKernels,
    .train_tile = train_tile,
    .apply_staged = apply_staged,
    .train_pairs = train_pairs,
    .propagate = propagate,
    .multiply_add = multiply_add,
    .row_dots = row_dots,
};

}  // namespace netemb::kernels::NETEMB_LEVEL
