// The kernels for neural networks, compiled once per value of NETEMB_LEVEL.
#include "netemb/kernels/messages.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

extern const MessageKernels kMessageKernels;
const MessageKernels kMessageKernels = {};

}  // namespace netemb::kernels::NETEMB_LEVEL
