// The textbook SGNS update: one pair and its own negatives at a time.
//
// Scoring a pair is one long chain of dependent steps. The next pair is therefore scored before
// this one is updated, which lets the two overlap, and scored again if they share a row. The result
// is exactly that of taking the pairs in turn.
#pragma once

#include "netemb/kernels/kernels.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

inline constexpr size_t kUsualWidth = 7;  // five negatives

template <size_t kFixed, size_t kFixedWidth, bool kPenalised>
class PairSteps {
 public:
  PairSteps(const Table& table, const Pairs& pairs) : table_(table), pairs_(pairs) {
    for (size_t i = 0; i < kLanes; ++i) lane_[i] = i < kGroup ? i : kMaxPairWidth;
  }

  NETEMB_INLINE float run() const {
    constexpr size_t kAhead = 4;
    alignas(64) float steps[2][kMaxPairWidth + kLanes];
    Vec loss = score(pairs_.rows, steps[0]);
    for (size_t n = 0; n + 1 < pairs_.count; ++n) {
      const std::uint32_t* pair = pairs_.rows + n * width();
      const std::uint32_t* next = pair + width();
      Vec next_loss = score(next, steps[(n + 1) % 2]);
      update(pair, steps[n % 2], n + kAhead < pairs_.count ? pair + kAhead * width() : pair);
      if (__builtin_expect(share_a_row(pair, next), 0)) next_loss = score(next, steps[(n + 1) % 2]);
      loss += next_loss;
    }
    const std::uint32_t* last = pairs_.rows + (pairs_.count - 1) * width();
    update(last, steps[(pairs_.count - 1) % 2], last);
    return sum(loss);
  }

 private:
  static constexpr size_t kGroup = kLanes < 8 ? kLanes : 8;  // outputs that share one logistic

  NETEMB_INLINE size_t stride() const { return fixed_or<kFixed>(table_.stride); }
  NETEMB_INLINE size_t width() const { return fixed_or<kFixedWidth>(pairs_.width); }
  NETEMB_INLINE float* row(std::uint32_t number) const { return row_at(table_, stride(), number); }

  NETEMB_INLINE float shrink(std::uint32_t number) const {
    if constexpr (!kPenalised) return 1;
    return 1 /
           (1 + 2 * pairs_.rate * pairs_.penalties[number / kOutputTable][number % kOutputTable]);
  }

  // May also say so because of the rows that follow `b`, which only costs a second scoring.
  NETEMB_INLINE bool share_a_row(const std::uint32_t* a, const std::uint32_t* b) const {
    using Four = std::uint32_t __attribute__((vector_size(16)));
    using Two = std::uint64_t __attribute__((vector_size(16)));
    Two equal = {};
    for (size_t first = 0; first < width(); first += 4) {
      Four some;
      __builtin_memcpy(&some, b + first, sizeof some);
      for (size_t i = 0; i < width(); ++i) equal |= __builtin_bit_cast(Two, some == a[i]);
    }
    return (equal[0] | equal[1]) != 0;
  }

  // Sets how far each output moves along the input. Returns the loss, spread over the lanes.
  NETEMB_INLINE Vec score(const std::uint32_t* pair, float* steps) const {
    const size_t outputs = width() - 1;
    const float* input = row(pair[0]);
    Vec loss = {};
    for (size_t first = 0; first < outputs; first += kGroup) {
      Vec dots[kGroup];
      NETEMB_UNROLL
      for (size_t k = 0; k < kGroup; ++k) {
        dots[k] =
            first + k < outputs ? partial_dot(input, row(pair[1 + first + k]), stride()) : Vec{};
      }
      const Vec index = lane_ + static_cast<float>(first);
      const Vec sign = index == 0.0F ? splat(1.0F) : splat(-1.0F);
      const Logistic fit = logistic(sign * first_sums<kGroup>(dots));
      loss += index < static_cast<float>(outputs) ? fit.loss : Vec{};
      store(steps + first, pairs_.rate * sign * fit.slope);
    }
    return loss;
  }

  NETEMB_INLINE void update(const std::uint32_t* pair, const float* steps,
                            const std::uint32_t* upcoming) const {
    float* input = row(pair[0]);
    for_slices<kRegisters / 4>(
        stride(), [&]<size_t kVecs>(size_t at) __attribute__((always_inline)) {
          Vec v[kVecs];
          Vec change[kVecs] = {};
          NETEMB_UNROLL
          for (size_t i = 0; i < kVecs; ++i) v[i] = load(input + at + i * kLanes);
          prefetch_row(row(upcoming[0]) + at, kVecs * kLanes);
          for (size_t k = 1; k < width(); ++k) {
            prefetch_row(row(upcoming[k]) + at, kVecs * kLanes);
            float* output = row(pair[k]) + at;
            const float step = steps[k - 1];
            const float keep = shrink(pair[k]);
            NETEMB_UNROLL
            for (size_t i = 0; i < kVecs; ++i) {
              const Vec u = load(output + i * kLanes);
              change[i] += step * u;
              store(output + i * kLanes, keep * (u + step * v[i]));
            }
          }
          // Loaded again because with one table the input may be among its own outputs.
          const float keep = shrink(pair[0]);
          NETEMB_UNROLL
          for (size_t i = 0; i < kVecs; ++i) {
            store(input + at + i * kLanes, keep * (load(input + at + i * kLanes) + change[i]));
          }
        });
  }

  Table table_;
  Pairs pairs_;
  Vec lane_ = {};
};

template <size_t kFixed, size_t kFixedWidth>
float train_pairs_of(const Table& table, const Pairs& pairs) {
  return pairs.penalties[0] != nullptr ? PairSteps<kFixed, kFixedWidth, true>(table, pairs).run()
                                       : PairSteps<kFixed, kFixedWidth, false>(table, pairs).run();
}

inline float train_pairs(const Table& table, const Pairs& pairs) {
  return table.stride == kUsualStride && pairs.width == kUsualWidth
             ? train_pairs_of<kUsualStride, kUsualWidth>(table, pairs)
             : train_pairs_of<0, 0>(table, pairs);
}

}  // namespace netemb::kernels::NETEMB_LEVEL
