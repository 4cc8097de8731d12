// The kernels for knowledge graphs, compiled once per value of NETEMB_LEVEL.
#include "netemb/kernels/contests.hpp"
#include "netemb/kernels/panels.hpp"
#include "netemb/kernels/triples.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

extern const TripleKernels kTripleKernels;
const TripleKernels kTripleKernels = {
    .norms = norms,
    .prepare = prepare,
    .score = score,
    .differentiate = differentiate,
    .score_pairs = score_pairs,
    .differentiate_pairs = differentiate_pairs,
    .softmax_loss = softmax_loss,
    .margin_loss = margin_loss,
    .count_rivals = count_rivals,
    .multiply = multiply,
    .adagrad = adagrad,
};

}  // namespace netemb::kernels::NETEMB_LEVEL
