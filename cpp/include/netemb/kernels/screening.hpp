// The first pass of a search, which finds the few rows that are worth scoring exactly.
#pragma once

#include "netemb/kernels/search.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

inline void measure(const RowSpan& shared, const float* probe, float* squares, float* dots) {
  constexpr size_t kAhead = 2048;  // floats
  const RowSpan rows = shared;
  for (size_t i = 0; i < rows.count; ++i) {
    const float* row = rows.first + i * rows.step;
    Vec square = {};
    Vec dot = {};
    size_t at = 0;
    for (; at + kLanes <= rows.dim; at += kLanes) {
      __builtin_prefetch(row + at + kAhead);
      const Vec x = load(row + at);
      square += x * x;
      dot += x * load(probe + at);
    }
    float all_squares = sum(square);
    float all_dots = sum(dot);
    for (; at < rows.dim; ++at) {
      all_squares += row[at] * row[at];
      all_dots += row[at] * probe[at];
    }
    squares[i] = all_squares;
    dots[i] = all_dots;
  }
}

template <size_t kWidth = kLanes / 2>
NETEMB_INLINE std::uint32_t union_of(Bits v) {
  if constexpr (kWidth == 0) {
    return v[0];
  } else {
    const Vec other = swapped<kWidth>(__builtin_bit_cast(Vec, v), Lanes{});
    return union_of<kWidth / 2>(v | __builtin_bit_cast(Bits, other));
  }
}

// kRows rows against kVecs vectors of queries from `query` on, all in registers.
template <size_t kRows, size_t kVecs>
NETEMB_INLINE void screen_block(const Screening& job, size_t row, size_t query, Bits lane_bits) {
  const float* first = job.rows.first + row * job.rows.step;
  Vec dots[kRows][kVecs] = {};
  for (size_t k = 0; k < job.rows.dim; ++k) {
    Vec queries[kVecs];
    NETEMB_UNROLL
    for (size_t v = 0; v < kVecs; ++v)
      queries[v] = load(job.queries + k * kPanel + query + v * kLanes);
    NETEMB_UNROLL
    for (size_t i = 0; i < kRows; ++i) {
      const Vec x = splat(first[i * job.rows.step + k]);
      NETEMB_UNROLL
      for (size_t v = 0; v < kVecs; ++v) dots[i][v] += x * queries[v];
    }
  }
  constexpr size_t kPerWord = 32 / kLanes;
  NETEMB_UNROLL
  for (size_t i = 0; i < kRows; ++i) {
    Bits words[(kVecs + kPerWord - 1) / kPerWord] = {};
    NETEMB_UNROLL
    for (size_t v = 0; v < kVecs; ++v) {
      const Ints below = job.scales[row + i] * dots[i][v] < load(job.floors + query + v * kLanes);
      words[v / kPerWord] |= below ? Bits{} : lane_bits << (v % kPerWord * kLanes);
    }
    size_t shift = query;
    for (const Bits& word : words) {
      job.passed[row + i] |= std::uint64_t{union_of(word)} << shift;
      shift += 32;
    }
  }
}

template <size_t kVecs>
NETEMB_INLINE void screen_queries(const Screening& job, size_t query, Bits lane_bits) {
  constexpr size_t kRows = 6;
  size_t row = 0;
  for (; row + kRows <= job.rows.count; row += kRows)
    screen_block<kRows, kVecs>(job, row, query, lane_bits);
  for (; row < job.rows.count; ++row) screen_block<1, kVecs>(job, row, query, lane_bits);
}

inline void screen(const Screening& shared) {
  const Screening job = shared;
  Bits lane_bits = {};
  for (size_t lane = 0; lane < kLanes; ++lane) lane_bits[lane] = 1U << lane;
  for (size_t row = 0; row < job.rows.count; ++row) job.passed[row] = 0;
  for_slices<kRegisters / 8>((job.width + kLanes - 1) / kLanes * kLanes,
                             [&]<size_t kVecs>(size_t query) __attribute__((always_inline)) {
                               screen_queries<kVecs>(job, query, lane_bits);
                             });
}

}  // namespace netemb::kernels::NETEMB_LEVEL
