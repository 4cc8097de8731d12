// The kernels for neural networks, compiled once per value of NETEMB_LEVEL.
#include "netemb/kernels/attention.hpp"
#include "netemb/kernels/gate.hpp"
#include "netemb/kernels/gather.hpp"
#include "netemb/kernels/messages.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

extern const MessageKernels kMessageKernels;
const MessageKernels kMessageKernels = {
    .gather = gather,
    .entry_dots = entry_dots,
    .largest = largest,
    .attention = attention,
    .attention_gradient = attention_gradient,
    .gate = gate,
    .gate_gradient = gate_gradient,
};

}  // namespace netemb::kernels::NETEMB_LEVEL
