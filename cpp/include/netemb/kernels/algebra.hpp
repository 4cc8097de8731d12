// Sparse and dense products on tall matrices, for the spectral embedding and for smoothing.
#pragma once

#include "netemb/kernels/kernels.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

template <bool kWeighted>
void propagate_rows(const Propagation& shared, size_t begin, size_t end) {
  constexpr size_t kAhead = 12;  // arcs
  const Propagation job = shared;
  const std::uint64_t last_arc = job.offsets[end];
  for (size_t node = begin; node < end; ++node) {
    const std::uint64_t first = job.offsets[node];
    const std::uint64_t last = job.offsets[node + 1];
    double unit = 1;  // scales the weights to a sum of 1
    if constexpr (kWeighted) {
      double strength = 0;
      for (std::uint64_t arc = first; arc < last; ++arc) strength += job.weights[arc];
      unit = 1 / strength;
    }
    const auto degree = static_cast<float>(last - first);
    const float mean =
        first == last ? 0 : job.mean * (kWeighted ? degree : 1) / (degree + job.slack);
    for_slices<8>(job.stride, [&]<size_t kVecs>(size_t at) __attribute__((always_inline)) {
      Vec totals[kVecs] = {};
      for (std::uint64_t arc = first; arc < last; ++arc) {
        const std::uint64_t ahead = arc + kAhead < last_arc ? arc + kAhead : arc;
        prefetch_row(job.in + job.targets[ahead] * job.stride + at, kVecs * kLanes);
        const float* row = job.in + job.targets[arc] * job.stride + at;
        const float weight = kWeighted ? static_cast<float>(job.weights[arc] * unit) : 1.0F;
        NETEMB_UNROLL
        for (size_t v = 0; v < kVecs; ++v) totals[v] += weight * load(row + v * kLanes);
      }
      const float* own = job.in + node * job.stride + at;
      float* out = job.out + node * job.stride + at;
      NETEMB_UNROLL
      for (size_t v = 0; v < kVecs; ++v) {
        const Vec fresh = mean * totals[v] + job.self * load(own + v * kLanes);
        store(out + v * kLanes, job.kept == 0 ? fresh : fresh + job.kept * load(out + v * kLanes));
      }
    });
  }
}

inline void propagate(const Propagation& job, size_t begin, size_t end) {
  (job.weights != nullptr ? propagate_rows<true> : propagate_rows<false>)(job, begin, end);
}

template <size_t kRows, size_t kVecs>
NETEMB_INLINE void multiply_block(const Product& product, size_t row, size_t at) {
  float* out = product.out + row * product.stride + at;
  Vec totals[kRows][kVecs] = {};
  for (size_t k = 0; k < product.inner; ++k) {
    Vec right[kVecs];
    NETEMB_UNROLL
    for (size_t v = 0; v < kVecs; ++v)
      right[v] = load(product.right + k * product.stride + at + v * kLanes);
    NETEMB_UNROLL
    for (size_t i = 0; i < kRows; ++i) {
      const Vec left = splat(product.left[(row + i) * product.row_step + k * product.inner_step]);
      NETEMB_UNROLL
      for (size_t v = 0; v < kVecs; ++v) totals[i][v] += left * right[v];
    }
  }
  NETEMB_UNROLL
  for (size_t i = 0; i < kRows; ++i) {
    NETEMB_UNROLL
    for (size_t v = 0; v < kVecs; ++v) {
      float* place = out + i * product.stride + v * kLanes;
      store(place, load(place) + totals[i][v]);
    }
  }
}

inline void multiply_add(const Product& shared) {
  const Product product = shared;
  size_t row = 0;
  for (; row + kBlock <= product.rows; row += kBlock) {
    for_slices<kRegisters / 8>(product.stride,
                               [&]<size_t kVecs>(size_t at) __attribute__((always_inline)) {
                                 multiply_block<kBlock, kVecs>(product, row, at);
                               });
  }
  for (; row < product.rows; ++row) {
    for (size_t at = 0; at < product.stride; at += kLine)
      multiply_block<1, kLine / kLanes>(product, row, at);
  }
}

inline void row_dots(const float* a, const float* b, size_t count, size_t stride, float* out) {
  for (size_t i = 0; i < count; ++i)
    out[i] = sum(partial_dot(a + i * stride, b + i * stride, stride));
}

}  // namespace netemb::kernels::NETEMB_LEVEL
