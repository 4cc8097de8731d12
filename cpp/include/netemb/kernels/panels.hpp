// The scores of queries against candidates, and their gradients. Each measure is a variation on one
// register-blocked matrix product:
//
//   |q - c|^2 = |q|^2 + |c|^2 - 2 q . c            |q - c| = 2 max(q, c) - q - c, per coordinate
#pragma once

#include "netemb/kernels/simd.hpp"
#include "netemb/kernels/triples.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

// Keeps the slope of a distance finite where it is zero.
inline constexpr float kLeastSquare = 1e-12F;

NETEMB_INLINE Vec larger(Vec a, Vec b) { return a > b ? a : b; }

NETEMB_INLINE Vec root(Vec v) {
  Vec roots;
  for (size_t i = 0; i < kLanes; ++i) roots[i] = __builtin_sqrtf(v[i]);
  return roots;
}

NETEMB_INLINE size_t whole_lines(size_t count) { return (count + kLine - 1) / kLine * kLine; }

// Element (i, j) of the result gathers left(i, k) and right(k, j) over k.
struct Factors {
  const float* left;
  size_t row_step;
  size_t inner_step;
  InputRows right;
  size_t rows;
  size_t width;
};

template <size_t kRows, size_t kVecs, class Term, class Finish>
NETEMB_INLINE void combine_block(const Factors& job, size_t row, size_t at, const Term& term,
                                 const Finish& finish) {
  Vec totals[kRows][kVecs] = {};
  const float* left = job.left + row * job.row_step;
  const float* next = job.right.data + at;
  for (size_t k = 0; k < job.right.count; ++k, left += job.inner_step, next += job.right.stride) {
    Vec right[kVecs];
    NETEMB_UNROLL
    for (size_t v = 0; v < kVecs; ++v) right[v] = load(next + v * kLanes);
    NETEMB_UNROLL
    for (size_t i = 0; i < kRows; ++i) {
      const Vec factor = splat(left[i * job.row_step]);
      NETEMB_UNROLL
      for (size_t v = 0; v < kVecs; ++v)
        totals[i][v] = term(totals[i][v], factor, right[v], row + i, at + v * kLanes);
    }
  }
  NETEMB_UNROLL
  for (size_t i = 0; i < kRows; ++i) {
    NETEMB_UNROLL
    for (size_t v = 0; v < kVecs; ++v) finish(totals[i][v], row + i, at + v * kLanes);
  }
}

// total = term(total, left, right, row, column) for each k, then finish(total, row, column).
template <size_t kRows = 6, class Term, class Finish>
void combine(const Factors job, const Term term, const Finish finish) {
  const auto slice = [&]<size_t kVecs>(size_t at) __attribute__((always_inline)) {
    size_t row = 0;
    for (; row + kRows <= job.rows; row += kRows)
      combine_block<kRows, kVecs>(job, row, at, term, finish);
    for (; row + 2 <= job.rows; row += 2) combine_block<2, kVecs>(job, row, at, term, finish);
    if (row < job.rows) combine_block<1, kVecs>(job, row, at, term, finish);
  };
  for_slices<kRegisters / 8>(job.width, slice);
}

struct AddProduct {
  NETEMB_INLINE Vec operator()(Vec total, Vec left, Vec right, size_t /*row*/,
                               size_t /*at*/) const {
    return total + left * right;
  }
};

inline void multiply(const float* left, size_t row_step, size_t inner_step, InputRows right,
                     size_t width, OutputRows out) {
  combine(
      {left, row_step, inner_step, right, out.count, width}, AddProduct{},
      [out](Vec total, size_t row, size_t at) { store(out.data + row * out.stride + at, total); });
}

inline void norms(Measure measure, InputRows rows, size_t width, float* out) {
  for (size_t i = 0; i < rows.count; ++i) {
    const float* row = rows.data + i * rows.stride;
    Vec total = {};
    if (measure == Measure::kL1) {
      for (size_t at = 0; at < width; at += kLanes) total += load(row + at);
    } else {
      total = partial_dot(row, row, width);
    }
    out[i] = sum(total);
  }
}

template <size_t kHalf, size_t... kLane>
NETEMB_INLINE Vec interleave(Vec a, Vec b, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (kLane % 2 * kLanes + kHalf * kLanes / 2 + kLane / 2)...);
}

// Transposes kLanes rows of kLanes, by as many perfect shuffles as kLanes has factors of two.
NETEMB_INLINE void transpose_block(const float* from, size_t stride, float* to) {
  Vec rows[kLanes];
  NETEMB_UNROLL
  for (size_t i = 0; i < kLanes; ++i) rows[i] = load(from + i * stride);
  NETEMB_UNROLL
  for (size_t round = 1; round < kLanes; round *= 2) {
    Vec mixed[kLanes];
    NETEMB_UNROLL
    for (size_t i = 0; i < kLanes / 2; ++i) {
      mixed[2 * i] = interleave<0>(rows[i], rows[i + kLanes / 2], Lanes{});
      mixed[2 * i + 1] = interleave<1>(rows[i], rows[i + kLanes / 2], Lanes{});
    }
    NETEMB_UNROLL
    for (size_t i = 0; i < kLanes; ++i) rows[i] = mixed[i];
  }
  NETEMB_UNROLL
  for (size_t i = 0; i < kLanes; ++i) store(to + i * kPanel, rows[i]);
}

inline void prepare(const Panel& panel) {
  const InputRows queries = panel.queries;
  if (panel.measure != Measure::kDot) norms(panel.measure, queries, panel.width, panel.norms);
  for (size_t i = 0; i < whole_lines(queries.count); i += kLanes) {
    for (size_t at = 0; at < panel.width; at += kLanes) {
      transpose_block(queries.data + i * queries.stride + at, queries.stride,
                      panel.columns + at * kPanel + i);
    }
  }
}

inline void score(const Panel& panel, const Candidates& candidates, float* scores) {
  const InputRows rows = candidates.rows;
  const Factors job{rows.data,  rows.stride,
                    1,          {panel.columns, panel.width, kPanel},
                    rows.count, whole_lines(panel.queries.count)};
  const auto both = [ours = panel.norms, theirs = candidates.norms](size_t row, size_t at) {
    return load(ours + at) + theirs[row];
  };
  if (panel.measure == Measure::kDot) {
    multiply(rows.data, rows.stride, 1, job.right, job.width, {scores, rows.count, kPanel});
  } else if (panel.measure == Measure::kL2) {
    combine(job, AddProduct{}, [=](Vec dot, size_t row, size_t at) {
      const Vec square = both(row, at) - (dot + dot);
      store(scores + row * kPanel + at, -root(larger(splat(kLeastSquare), square)));
    });
  } else {
    combine<5>(
        job, [](Vec total, Vec c, Vec q, size_t, size_t) { return total + larger(c, q); },
        [=](Vec most, size_t row, size_t at) {
          store(scores + row * kPanel + at, both(row, at) - (most + most));
        });
  }
}

// Adds the gradient of the rows `own`, whose slopes against the other side are job.left and add up
// to `totals`. Under kL2 the slopes have been divided by the distances.
inline void pull(Measure measure, const Factors& job, InputRows own, const float* totals,
                 float* gradients) {
  const auto mine = [own](size_t row, size_t at) { return load(own.data + row * own.stride + at); };
  const auto add = [gradients, stride = own.stride](size_t row, size_t at, Vec more) {
    float* place = gradients + row * stride + at;
    store(place, load(place) + more);
  };
  if (measure == Measure::kL1) {
    combine<kRegisters / 10>(
        job,
        [=](Vec total, Vec slope, Vec other, size_t row, size_t at) {
          return other > mine(row, at) ? total + slope : total;
        },
        [=](Vec above, size_t row, size_t at) { add(row, at, above + above - totals[row]); });
  } else {
    combine(job, AddProduct{}, [=](Vec total, size_t row, size_t at) {
      add(row, at, measure == Measure::kDot ? total : total - totals[row] * mine(row, at));
    });
  }
}

inline void differentiate(const Panel& panel, InputRows candidates, const float* scores,
                          float* slopes, float* by_query, float* by_candidate) {
  constexpr size_t kChunk = 120;  // candidates, of which a slice stays in the L1 cache
  const InputRows queries = panel.queries;
  for (size_t first = 0; first < candidates.count; first += kChunk) {
    const size_t left = candidates.count - first;
    const InputRows chunk{candidates.data + first * candidates.stride,
                          left < kChunk ? left : kChunk, candidates.stride};
    float* weights = slopes + first * kPanel;
    float per_query[kPanel] = {};
    float per_candidate[kChunk];
    for (size_t j = 0; j < chunk.count && panel.measure != Measure::kDot; ++j) {
      Vec total = {};
      for (size_t i = 0; i < queries.count; i += kLanes) {
        Vec weight = load(weights + j * kPanel + i);
        if (panel.measure == Measure::kL2) {
          weight /= -load(scores + (first + j) * kPanel + i);
          store(weights + j * kPanel + i, weight);
        }
        store(per_query + i, load(per_query + i) + weight);
        total += weight;
      }
      per_candidate[j] = sum(total);
    }
    pull(panel.measure, {weights, 1, kPanel, chunk, queries.count, panel.width}, queries, per_query,
         by_query);
    pull(panel.measure, {weights, kPanel, 1, queries, chunk.count, panel.width}, chunk,
         per_candidate, by_candidate + first * chunk.stride);
  }
}

inline void score_pairs(const Panel& panel, InputRows candidates, float* scores) {
  const Measure measure = panel.measure;
  for (size_t i = 0; i < candidates.count; ++i) {
    Vec terms = {};
    for (size_t at = 0; at < panel.width; at += kLanes) {
      const Vec q = load(panel.queries.data + i * panel.queries.stride + at);
      const Vec c = load(candidates.data + i * candidates.stride + at);
      terms += measure == Measure::kDot  ? q * c
               : measure == Measure::kL1 ? -larger(q - c, c - q)
                                         : (q - c) * (q - c);
    }
    scores[i] = measure == Measure::kL2 ? -__builtin_sqrtf(sum(terms) + kLeastSquare) : sum(terms);
  }
}

inline void differentiate_pairs(const Panel& panel, InputRows candidates, const float* scores,
                                const float* slopes, float* by_query, float* by_candidate) {
  const Measure measure = panel.measure;
  for (size_t i = 0; i < candidates.count; ++i) {
    const Vec slope = splat(measure == Measure::kL2 ? slopes[i] / -scores[i] : slopes[i]);
    for (size_t at = 0; at < panel.width; at += kLanes) {
      const size_t ours = i * panel.queries.stride + at;
      const size_t theirs = i * candidates.stride + at;
      const Vec q = load(panel.queries.data + ours);
      const Vec c = load(candidates.data + theirs);
      const Vec closer = measure == Measure::kL2 ? slope * (c - q)
                         : c > q                 ? slope
                         : c < q                 ? -slope
                                                 : Vec{};
      const bool dot = measure == Measure::kDot;
      store(by_query + ours, load(by_query + ours) + (dot ? slope * c : closer));
      store(by_candidate + theirs, load(by_candidate + theirs) + (dot ? slope * q : -closer));
    }
  }
}

}  // namespace netemb::kernels::NETEMB_LEVEL
