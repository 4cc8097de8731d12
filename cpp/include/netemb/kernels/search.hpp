// The table of kernels for search. Like kernels.hpp, it must define no function.
#pragma once

#include <cstddef>
#include <cstdint>

#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

// Rows as a model file has them: neither aligned nor padded.
struct RowSpan {
  const float* first;
  std::size_t count;
  std::size_t step;
  std::size_t dim;
};

inline constexpr std::size_t kPanel = 64;  // queries, one bit each

struct Screening {
  RowSpan rows;
  const float* scales;   // by row
  const float* queries;  // transposed: dim x kPanel
  const float* floors;   // kPanel
  std::size_t width;     // the queries in use; the bits of the others mean nothing
  std::uint64_t* passed;
};

struct SearchKernels {
  // Each row's dot product with itself and with `probe`.
  void (*measure)(const RowSpan& rows, const float* probe, float* squares, float* dots);
  // Bit q of passed[i] is set unless scales[i] * (row i . query q) < floors[q].
  void (*screen)(const Screening& job);
};

}  // namespace netemb::kernels
