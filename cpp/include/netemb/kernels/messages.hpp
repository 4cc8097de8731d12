// The table of kernels for neural networks. Like kernels.hpp, it must define no function.
#pragma once

#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

struct MessageKernels {};

}  // namespace netemb::kernels
