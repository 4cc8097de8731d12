// Vector arithmetic at the widest width the compiler's target has, in GCC/Clang vector extensions.
// Everything lives in the namespace NETEMB_LEVEL and calls no library function, so that no symbol
// is shared between instruction sets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "netemb/kernels/kernels.hpp"

#define NETEMB_INLINE [[gnu::always_inline]] inline
#define NETEMB_UNROLL _Pragma("GCC unroll 16")

namespace netemb::kernels::NETEMB_LEVEL {

using std::size_t;

#if defined(__AVX512F__)
inline constexpr size_t kLanes = 16;
#elif defined(__AVX2__)
inline constexpr size_t kLanes = 8;
#else
inline constexpr size_t kLanes = 4;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr size_t kRegisters = 32;
#else
inline constexpr size_t kRegisters = 16;
#endif

inline constexpr size_t kLine = 16;  // floats in a cache line

using Vec = float __attribute__((vector_size(4 * kLanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));
using Bits = std::uint32_t __attribute__((vector_size(4 * kLanes)));
using Lanes = std::make_index_sequence<kLanes>;

NETEMB_INLINE Vec load(const float* from) {
  Vec v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

NETEMB_INLINE void store(float* to, Vec v) { __builtin_memcpy(to, &v, sizeof v); }

NETEMB_INLINE Vec splat(float x) { return x - Vec{}; }

// Lane i of the result is lane i ^ kMask of v.
template <size_t kMask, size_t... kLane>
NETEMB_INLINE Vec swapped(Vec v, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(v, v, (kLane ^ kMask)...);
}

// Lane i of the result is the sum of the lanes that equal i modulo kPeriod.
template <size_t kPeriod>
NETEMB_INLINE Vec fold(Vec v) {
  if constexpr (kPeriod >= kLanes) {
    return v;
  } else {
    return fold<2 * kPeriod>(v + swapped<kPeriod>(v, Lanes{}));
  }
}

NETEMB_INLINE float sum(Vec v) { return fold<1>(v)[0]; }

// Which lane of two vectors, numbered on from one to the other, gives the first (`half` 0) or the
// second term of `lane` when they are merged into partial sums of `count` vectors. These patterns
// are single cheap instructions: interleaves within 128 bits, then moves of whole 128-bit groups.
constexpr size_t merge_source(size_t count, size_t lane, size_t half) {
  const size_t group = lane / 4 * 4;
  if (count == 2) return lane % 2 * kLanes + group + lane % 4 / 2 + 2 * half;
  if (count == 4) return lane % 4 / 2 * kLanes + group + lane % 2 + 2 * half;
  return 2 * group + lane % 4 + 4 * half;
}

template <size_t kCount, size_t... kLane>
NETEMB_INLINE Vec merge(Vec a, Vec b, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, merge_source(kCount, kLane, 0)...) +
         __builtin_shufflevector(a, b, merge_source(kCount, kLane, 1)...);
}

// Lane i of the result is the sum of v[i]: kLanes horizontal sums for the price of a few.
template <size_t kCount = kLanes>
NETEMB_INLINE Vec sums(const Vec* v) {
  if constexpr (kCount == 1) {
    return v[0];
  } else {
    return merge<kCount>(sums<kCount / 2>(v), sums<kCount / 2>(v + kCount / 2), Lanes{});
  }
}

// The same for the first kCount lanes alone, where kCount is kLanes or half of it.
template <size_t kCount>
NETEMB_INLINE Vec first_sums(const Vec* v) {
  if constexpr (kCount == kLanes) {
    return sums(v);
  } else {
    return merge<kLanes>(sums<kCount>(v), Vec{}, Lanes{});
  }
}

// e^x for x <= 0, to a relative error of 1e-5. It stops falling at e^-30, so that products of its
// results are never denormal, which would be slow. A NaN stays one.
NETEMB_INLINE Vec exp_negative(Vec x) {
  constexpr float kRound = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const Vec power = (x < -30.0F ? splat(-30.0F) : x) * 1.44269504F;
  const Vec rounded = power + kRound;
  const Vec f = power - (rounded - kRound);
  const Vec p = 1.0F + f * (0.69312198F + f * (0.24023719F + f * (0.05591698F + f * 0.00960041F)));
  return p * __builtin_bit_cast(Vec, (__builtin_bit_cast(Bits, rounded) + 127) << 23);
}

struct Logistic {
  Vec slope;  // of log σ(x), which is σ(-x)
  Vec loss;   // -log σ(x)
};

NETEMB_INLINE Logistic logistic(Vec x) {
  const Ints positive = x > 0.0F;
  const Vec e = exp_negative(positive ? -x : x);
  // log(1 + e) on [0, 1], to a relative error of 1e-4.
  const Vec log =
      e *
      (0.99993498F + e * (-0.49673351F + e * (0.30513716F + e * (-0.15562268F + e * 0.04046468F))));
  return {(positive ? e : splat(1.0F)) / (1.0F + e), positive ? log : log - x};
}

// The stride is a compile-time constant if kFixed is not 0, which unrolls loops along a row.
template <size_t kFixed>
NETEMB_INLINE size_t fixed_or(size_t stride) {
  return kFixed != 0 ? kFixed : stride;
}

inline constexpr size_t kUsualStride = 128;

NETEMB_INLINE float* row_at(const Table& table, size_t stride, std::uint32_t row) {
  return table.rows[row / kOutputTable] + row % kOutputTable * stride;
}

// The lanes still have to be added up.
NETEMB_INLINE Vec partial_dot(const float* a, const float* b, size_t stride) {
  Vec parts[kLine / kLanes] = {};
  _Pragma("GCC unroll 8") for (size_t at = 0; at < stride; at += kLine) {
    NETEMB_UNROLL
    for (size_t i = 0; i < kLine / kLanes; ++i) {
      parts[i] += load(a + at + i * kLanes) * load(b + at + i * kLanes);
    }
  }
  NETEMB_UNROLL
  for (size_t i = 1; i < kLine / kLanes; ++i) parts[0] += parts[i];
  return parts[0];
}

template <int kLocality = 3>
NETEMB_INLINE void prefetch_row(const float* row, size_t stride) {
  for (size_t at = 0; at < stride; at += kLine) __builtin_prefetch(row + at, 0, kLocality);
}

// Calls body<n>(at) for slices of n vectors that cover a row: kWidest at a time, then singly.
template <size_t kWidest, class Body>
NETEMB_INLINE void for_slices(size_t stride, const Body& body) {
  size_t at = 0;
  for (; at + kWidest * kLanes <= stride; at += kWidest * kLanes)
    body.template operator()<kWidest>(at);
  for (; at < stride; at += kLanes) body.template operator()<1>(at);
}

}  // namespace netemb::kernels::NETEMB_LEVEL
