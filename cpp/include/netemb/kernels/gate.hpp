// An activation and dropout in one pass. The mask is a hash of each number's index, so it is never
// stored, and is the same for any instruction set and number of threads.
#pragma once

#include "netemb/kernels/messages.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

// out[i] = step(index, a[i], b[i]) for i in [begin, end), by vectors. `out` may be `a` or `b`.
template <class Step>
NETEMB_INLINE void map_numbers(const float* a, const float* b, float* out, size_t begin, size_t end,
                               const Step& step) {
  Bits index = {};
  for (size_t lane = 0; lane < kLanes; ++lane) index[lane] = begin + lane;
  for (; begin + kLanes <= end; begin += kLanes, index += kLanes)
    store(out + begin, step(index, load(a + begin), load(b + begin)));
  Vec last_a = {};
  Vec last_b = {};
  for (size_t lane = 0; begin + lane < end; ++lane) {
    last_a[lane] = a[begin + lane];
    last_b[lane] = b[begin + lane];
  }
  const Vec last = step(index, last_a, last_b);
  for (size_t lane = 0; begin + lane < end; ++lane) out[begin + lane] = last[lane];
}

// What dropout multiplies by: 0, or 1 / (1 - dropout).
NETEMB_INLINE Vec dropout_factor(const Gate& gate, Bits index) {
  if (gate.dropout == 0) return splat(1);
  Bits x = index * 0x9E3779B1U + static_cast<std::uint32_t>(gate.seed);
  x = (x ^ (x >> 16) ^ static_cast<std::uint32_t>(gate.seed >> 32)) * 0x85EBCA6BU;
  x = (x ^ (x >> 13)) * 0xC2B2AE35U;
  return x >= static_cast<std::uint32_t>(gate.dropout * 0x1p32) ? splat(1 / (1 - gate.dropout))
                                                                : Vec{};
}

inline void gate(Gate gate, const float* in, float* out, size_t begin, size_t end) {
  map_numbers(in, in, out, begin, end, [gate](Bits index, Vec x, Vec /*same*/) {
    if (gate.activation == Activation::kRelu) x = x < 0.0F ? Vec{} : x;
    if (gate.activation == Activation::kElu)
      x = x < 0.0F ? exp_negative(x < 0.0F ? x : Vec{}) - 1.0F : x;
    return x * dropout_factor(gate, index);
  });
}

inline void gate_gradient(Gate gate, const float* gated, const float* gradient, float* out,
                          size_t begin, size_t end) {
  map_numbers(gated, gradient, out, begin, end, [gate](Bits index, Vec y, Vec slope) {
    if (gate.activation == Activation::kRelu) slope = y > 0.0F ? slope : Vec{};
    if (gate.activation == Activation::kElu)
      slope = y < 0.0F ? slope * (y * (1 - gate.dropout) + 1.0F) : slope;
    return slope * dropout_factor(gate, index);
  });
}

}  // namespace netemb::kernels::NETEMB_LEVEL
