// The textbook SGNS update: one pair and its own negatives at a time.
#pragma once

#include "netemb/kernels/kernels.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

template <size_t kFixed, bool kPenalised>
float train_pairs_with(const Table& table, const Pairs& pairs) {
  constexpr size_t kGroup = kLanes < 8 ? kLanes : 8;  // outputs that share one logistic
  constexpr size_t kAhead = 3;
  const size_t stride = fixed_or<kFixed>(table.stride);
  const size_t width = pairs.width;
  const size_t outputs = width - 1;
  float* const rows = table.rows;
  const auto shrink = [&](std::uint32_t row) {
    return kPenalised ? 1 / (1 + 2 * pairs.rate * pairs.penalties[row]) : 1.0F;
  };
  Vec lane;
  for (size_t i = 0; i < kLanes; ++i) lane[i] = i < kGroup ? i : kMaxPairWidth;
  alignas(64) float steps[kMaxPairWidth + kLanes];
  Vec loss = {};

  for (size_t n = 0; n < pairs.count; ++n) {
    const std::uint32_t* pair = pairs.rows + n * width;
    const std::uint32_t* upcoming = n + kAhead < pairs.count ? pair + kAhead * width : pair;
    float* input = rows + pair[0] * stride;
    prefetch_row<2>(rows + upcoming[0] * stride, stride);

    for (size_t first = 0; first < outputs; first += kGroup) {
      Vec dots[kGroup];
      NETEMB_UNROLL
      for (size_t k = 0; k < kGroup; ++k) {
        dots[k] = first + k < outputs ? partial_dot(input, rows + pair[1 + first + k] * stride, stride) : Vec{};
      }
      const Vec index = lane + static_cast<float>(first);
      const Vec sign = index == 0.0F ? splat(1.0F) : splat(-1.0F);
      const Logistic fit = logistic(sign * sums<kGroup>(dots));
      loss += index < static_cast<float>(outputs) ? fit.loss : Vec{};
      store(steps + first, pairs.rate * sign * fit.slope);
    }

    const float input_shrink = shrink(pair[0]);
    for_slices<kRegisters / 4>(stride, [&]<size_t kVecs>(size_t at) __attribute__((always_inline)) {
      Vec v[kVecs];
      Vec change[kVecs] = {};
      NETEMB_UNROLL
      for (size_t i = 0; i < kVecs; ++i) v[i] = load(input + at + i * kLanes);
      for (size_t k = 0; k < outputs; ++k) {
        prefetch_row(rows + upcoming[1 + k] * stride + at, kVecs * kLanes);
        float* output = rows + pair[1 + k] * stride + at;
        const float step = steps[k];
        const float output_shrink = shrink(pair[1 + k]);
        NETEMB_UNROLL
        for (size_t i = 0; i < kVecs; ++i) {
          const Vec u = load(output + i * kLanes);
          change[i] += step * u;
          store(output + i * kLanes, output_shrink * (u + step * v[i]));
        }
      }
      // Loaded again because with one table the input may be among its own outputs.
      NETEMB_UNROLL
      for (size_t i = 0; i < kVecs; ++i) {
        store(input + at + i * kLanes, input_shrink * (load(input + at + i * kLanes) + change[i]));
      }
    });
  }
  return sum(loss);
}

template <size_t kFixed>
float train_pairs_of(const Table& table, const Pairs& pairs) {
  return pairs.penalties != nullptr ? train_pairs_with<kFixed, true>(table, pairs)
                                    : train_pairs_with<kFixed, false>(table, pairs);
}

inline float train_pairs(const Table& table, const Pairs& pairs) {
  return table.stride == kUsualStride ? train_pairs_of<kUsualStride>(table, pairs)
                                      : train_pairs_of<0>(table, pairs);
}

}  // namespace netemb::kernels::NETEMB_LEVEL
