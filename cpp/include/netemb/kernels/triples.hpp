// The table of kernels for knowledge graphs. Like kernels.hpp, it must define no function.
#pragma once

#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

struct TripleKernels {};

}  // namespace netemb::kernels
