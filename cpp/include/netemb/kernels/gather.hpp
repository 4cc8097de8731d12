// Sums, dot products and maxima along the entries of a sparse matrix, for rows of any width. A row
// is covered by the widest vectors that fit it, so 7 classes cost about as much as 8.
#pragma once

#include "netemb/kernels/messages.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

template <class T, size_t kCount>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * kCount)]] = T;
};

template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};

// kCount numbers as a vector, which may be narrower than Vec.
template <size_t kCount>
struct Piece {
  using Floats = typename VectorOf<float, kCount>::Type;
  using Integers = typename VectorOf<std::int32_t, kCount>::Type;
  static_assert(sizeof(Floats) == kCount * sizeof(float));

  NETEMB_INLINE static Floats load(const float* from) {
    Floats v;
    __builtin_memcpy(&v, from, sizeof v);
    return v;
  }

  NETEMB_INLINE static void store(float* to, Floats v) { __builtin_memcpy(to, &v, sizeof v); }

  NETEMB_INLINE static float sum(Floats v) {
    if constexpr (kCount == 1) {
      return v;
    } else {
      typename Piece<kCount / 2>::Floats halves[2];
      __builtin_memcpy(halves, &v, sizeof v);
      return Piece<kCount / 2>::sum(halves[0] + halves[1]);
    }
  }
};

// Calls body<n>() for the largest power of two n that is at most `most` and kWidest.
template <size_t kWidest = kLanes, class Body>
NETEMB_INLINE void with_at_most(size_t most, const Body& body) {
  if constexpr (kWidest > 1) {
    if (most < kWidest) return with_at_most<kWidest / 2>(most, body);
  }
  body.template operator()<kWidest>();
}

// The same for the largest that divides `count`.
template <class Body>
NETEMB_INLINE void with_divisor(size_t count, const Body& body) {
  with_at_most(count & -count, body);
}

// Gathers kGroup pieces of each row, from piece `first` on. The last piece of a head overlaps the
// one before it, and the row's last piece is repeated to fill the group.
template <size_t kCount, size_t kGroup, bool kOneHead>
void gather_group(Pattern pattern, const float* weights, Heads in, size_t first, float* out,
                  size_t begin, size_t end) {
  using P = Piece<kCount>;
  const size_t per_head = (in.width + kCount - 1) / kCount;
  const size_t pieces = per_head * in.heads;
  const size_t stride = in.width * in.heads;
  size_t heads[kGroup];
  size_t places[kGroup];
  for (size_t i = 0; i < kGroup; ++i) {
    const size_t piece = first + i < pieces ? first + i : pieces - 1;
    const size_t at = piece % per_head * kCount;
    heads[i] = piece / per_head;
    places[i] = heads[i] * in.width + (at + kCount <= in.width ? at : in.width - kCount);
  }
  for (size_t row = begin; row < end; ++row) {
    typename P::Floats totals[kGroup] = {};
    for (std::uint64_t entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      const float* from = in.rows + pattern.columns[entry] * stride;
      NETEMB_UNROLL
      for (size_t i = 0; i < kGroup; ++i) {
        const float weight = weights[kOneHead ? entry : entry * in.heads + heads[i]];
        totals[i] += weight * P::load(from + places[i]);
      }
    }
    NETEMB_UNROLL
    for (size_t i = 0; i < kGroup; ++i) P::store(out + row * stride + places[i], totals[i]);
  }
}

inline void gather(Pattern pattern, const float* weights, Heads in, float* out, size_t begin,
                   size_t end) {
  constexpr size_t kLargestGroup = 8;
  with_at_most(in.width, [&]<size_t kCount>() {
    const size_t pieces = (in.width + kCount - 1) / kCount * in.heads;
    for (size_t first = 0; first < pieces; first += kLargestGroup) {
      with_at_most<kLargestGroup>(2 * (pieces - first) - 1, [&]<size_t kGroup>() {
        (in.heads == 1
             ? gather_group<kCount, kGroup, true>
             : gather_group<kCount, kGroup, false>)(pattern, weights, in, first, out, begin, end);
      });
    }
  });
}

inline void entry_dots(Pattern pattern, const float* left, Heads right, float* out, size_t begin,
                       size_t end) {
  const size_t stride = right.heads * right.width;
  with_divisor(right.width, [&]<size_t kCount>() {
    using P = Piece<kCount>;
    for (size_t row = begin; row < end; ++row) {
      for (std::uint64_t entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
        const float* a = left + row * stride;
        const float* b = right.rows + pattern.columns[entry] * stride;
        for (size_t head = 0; head < right.heads; ++head, a += right.width, b += right.width) {
          typename P::Floats total = {};
          for (size_t at = 0; at < right.width; at += kCount)
            total += P::load(a + at) * P::load(b + at);
          out[entry * right.heads + head] = P::sum(total);
        }
      }
    }
  });
}

inline void largest(Pattern pattern, const float* in, size_t width, std::int32_t* out, size_t begin,
                    size_t end) {
  with_divisor(width, [&]<size_t kCount>() {
    using P = Piece<kCount>;
    for (size_t row = begin; row < end; ++row) {
      const std::uint64_t first = pattern.offsets[row];
      for (size_t at = 0; at < width; at += kCount) {
        typename P::Floats best = {};
        typename P::Integers winners = {};
        for (std::uint64_t entry = first; entry < pattern.offsets[row + 1]; ++entry) {
          const auto value = P::load(in + pattern.columns[entry] * width + at);
          const auto column =
              static_cast<std::int32_t>(pattern.columns[entry]) - typename P::Integers{};
          winners = entry == first ? column : value > best ? column : winners;
          best = entry == first ? value : value > best ? value : best;
        }
        __builtin_memcpy(out + row * width + at, &winners, sizeof winners);
      }
    }
  });
}

}  // namespace netemb::kernels::NETEMB_LEVEL
