// The table of kernels for search. Like kernels.hpp, it must define no function.
#pragma once

#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

struct SearchKernels {};

}  // namespace netemb::kernels
