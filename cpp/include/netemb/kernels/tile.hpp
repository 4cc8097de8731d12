// The gradient of a tile as three block-sparse matrix products. With V the input rows and U the
// output and negative rows: scores V U', turned in place into coefficients G; then G U for the
// inputs and G' V for the others. Only 4 x 4 blocks that hold a pair are computed, and of the
// lightest of those only a random share.
#pragma once

#include "netemb/kernels/kernels.hpp"
#include "netemb/kernels/simd.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

inline constexpr size_t kBlockSize = kBlock * kBlock;
inline constexpr size_t kBlockVecs = kBlockSize / kLanes;

// Spreads the loads of the next tile's rows over the arithmetic of this one.
class Prefetcher {
 public:
  // To be done after `steps` calls of advance, or sooner.
  Prefetcher(const float* const* rows, size_t count, size_t stride, size_t steps)
      : next_(rows),
        end_(rows + count),
        stride_(stride),
        pace_((count * stride / kLine + steps - 1) / steps) {}

  NETEMB_INLINE void advance() {
    if (next_ == end_) return;
    for (size_t i = 0; i < pace_ && at_ < stride_; ++i, at_ += kLine)
      __builtin_prefetch(*next_ + at_, 0, 2);
    if (at_ >= stride_) {
      at_ = 0;
      ++next_;
    }
  }

 private:
  const float* const* next_;
  const float* const* end_;
  size_t stride_;
  size_t pace_;  // in cache lines
  size_t at_ = 0;
};

// scores[4 * j + i] = inputs[i] . outputs[j]
NETEMB_INLINE void score_block(const float* const* inputs, const float* const* outputs,
                               size_t stride, float* scores) {
  constexpr size_t kColumns = kRegisters / 8;
  NETEMB_UNROLL
  for (size_t first = 0; first < kBlock; first += kColumns) {
    Vec dots[kColumns * kBlock] = {};
    for (size_t at = 0; at < stride; at += kLanes) {
      Vec v[kBlock];
      NETEMB_UNROLL
      for (size_t i = 0; i < kBlock; ++i) v[i] = load(inputs[i] + at);
      NETEMB_UNROLL
      for (size_t j = 0; j < kColumns; ++j) {
        const Vec u = load(outputs[first + j] + at);
        NETEMB_UNROLL
        for (size_t i = 0; i < kBlock; ++i) dots[j * kBlock + i] += v[i] * u;
      }
    }
    NETEMB_UNROLL
    for (size_t i = 0; i < kColumns * kBlock; i += kLanes) {
      store(scores + first * kBlock + i, sums(dots + i));
    }
  }
}

// out[i] = the sum over the listed blocks b, and k < 4, of
// coefficients[b * block_step + k * kInner + i * kOuter] * rows[4 * b + k]
template <size_t kInner, size_t kOuter>
NETEMB_INLINE void combine_blocks(const float* coefficients, size_t block_step,
                                  const std::uint16_t* blocks, size_t count,
                                  const float* const* rows, size_t stride, float* const* out,
                                  Prefetcher& prefetcher) {
  for_slices<kRegisters / 8>(stride, [&]<size_t kVecs>(size_t at) __attribute__((always_inline)) {
    Vec totals[kBlock][kVecs] = {};
    for (size_t b = 0; b < count; ++b) {
      const float* block = coefficients + blocks[b] * block_step;
      prefetcher.advance();
      NETEMB_UNROLL
      for (size_t k = 0; k < kBlock; ++k) {
        const float* row = rows[blocks[b] * kBlock + k] + at;
        Vec x[kVecs];
        NETEMB_UNROLL
        for (size_t v = 0; v < kVecs; ++v) x[v] = load(row + v * kLanes);
        NETEMB_UNROLL
        for (size_t i = 0; i < kBlock; ++i) {
          const Vec c = splat(block[k * kInner + i * kOuter]);
          NETEMB_UNROLL
          for (size_t v = 0; v < kVecs; ++v) totals[i][v] += c * x[v];
        }
      }
    }
    NETEMB_UNROLL
    for (size_t i = 0; i < kBlock; ++i) {
      NETEMB_UNROLL
      for (size_t v = 0; v < kVecs; ++v) store(out[i] + at + v * kLanes, totals[i][v]);
    }
  });
}

NETEMB_INLINE void take_step(const Table& table, size_t stride, const RowStep& step,
                             const float* gradient) {
  float* row = row_at(table, stride, step.row);
  float rate = step.rate;
  const float square = sum(partial_dot(gradient, gradient, stride));
  if (__builtin_expect(rate * rate * square > kMaxStep * kMaxStep, 0)) {
    rate = kMaxStep / __builtin_sqrtf(square);
  }
  const float shrink = step.shrink;
  for (size_t at = 0; at < stride; at += kLanes) {
    store(row + at, shrink * (load(row + at) + rate * load(gradient + at)));
  }
}

template <size_t kFixed>
class TileStep {
 public:
  TileStep(const Table& table, const Tile& tile, const TileScratch& scratch)
      : table_(table),
        tile_(tile),
        scratch_(scratch),
        columns_((tile.outputs + tile.negatives) / kBlock),
        prefetcher_(scratch.upcoming, tile.upcoming_count, table.stride, fewest_steps()) {
    for (size_t i = 0; i < kLanes; ++i)
      random_[i] = static_cast<std::uint32_t>(tile.seed * (2 * i + 1) * (tile.seed + 2 * i) >> 32);
  }

  float run() {
    const size_t rows = tile_.inputs / kBlock;
    for (size_t i = 0; i < (rows + columns_) * kBlock; ++i) {
      scratch_.rows[i] = row_at(table_, stride(), tile_.steps[i].row);
    }
    for (size_t i = 0; i < tile_.upcoming_count; ++i) {
      scratch_.upcoming[i] = row_at(table_, stride(), tile_.upcoming[i].row);
    }
    for (size_t row = 0; row < rows; ++row) input_gradients(row);
    for (size_t column = 0; column < columns_; ++column) step_outputs(column);
    for (size_t row = 0; row < rows; ++row) {
      take_steps(tile_.steps + row * kBlock, scratch_.gradients + row * kBlock * stride());
    }
    return sum(loss_);
  }

 private:
  NETEMB_INLINE size_t stride() const { return fixed_or<kFixed>(table_.stride); }

  // Each block is scored once, and combined twice for each slice of a row.
  size_t fewest_steps() const {
    const size_t blocks = (tile_.inputs * tile_.negatives / kBlock + tile_.outputs) / kBlock;
    return blocks * (1 + 2 * (stride() / (kRegisters / 8 * kLanes)));
  }

  NETEMB_INLINE float* block_at(size_t row, size_t column) const {
    return tile_.weights + (row * columns_ + column) * kBlockSize;
  }

  // Uniform on [0, 1) in each lane.
  NETEMB_INLINE Vec uniform() {
    random_ = random_ * 747796405U + 2891336453U;
    return __builtin_convertvector(__builtin_bit_cast(Ints, random_ >> 8), Vec) * 0x1p-24F;
  }

  // Lists the blocks of a row that are to be computed, then its negatives, whose weights it sets.
  NETEMB_INLINE size_t list_blocks(size_t row) {
    const size_t outputs = tile_.outputs / kBlock;
    size_t count = 0;
    Vec pairs = {};
    for (size_t first = 0; first < outputs; first += kLanes) {
      const size_t last = first + kLanes < outputs ? first + kLanes : outputs;
      Vec weights[kLanes] = {};
      NETEMB_UNROLL
      for (size_t i = 0; i < kLanes; ++i) {
        if (first + i >= last) continue;
        for (size_t v = 0; v < kBlockVecs; ++v)
          weights[i] += load(block_at(row, first + i) + v * kLanes);
        pairs += weights[i];
      }
      const Vec mass = sums(weights);
      const Vec boost = mass < tile_.least_block ? tile_.least_block / mass : splat(1.0F);
      alignas(64) float factors[kLanes];
      store(factors, mass > uniform() * tile_.least_block ? boost : Vec{});
      for (size_t column = first; column < last; ++column) {
        const float factor = factors[column - first];
        float* block = block_at(row, column);
        for (size_t at = 0; at < kBlockSize; at += kLanes)
          store(block + at, factor * load(block + at));
        scratch_.blocks[count] = column;
        count += scratch_.used[row * columns_ + column] = factor > 0 ? 1 : 0;
      }
    }
    const Vec negative_weight = fold<kBlock>(pairs) * tile_.negative_share;
    for (size_t column = tile_.outputs / kBlock; column < columns_; ++column) {
      for (size_t v = 0; v < kBlockVecs; ++v)
        store(block_at(row, column) + v * kLanes, negative_weight);
      scratch_.used[row * columns_ + column] = 1;
      scratch_.blocks[count++] = column;
    }
    return count;
  }

  [[gnu::noinline]] void input_gradients(size_t row) {
    const float* const* inputs = scratch_.rows + row * kBlock;
    const float* const* outputs = scratch_.rows + tile_.inputs;
    const size_t count = list_blocks(row);
    Prefetcher prefetcher = prefetcher_;
    Vec loss = loss_;
    // Scores first and their logistic after, a few blocks at a time: the latter is a long chain of
    // dependent steps, which overlap only if several stand close together.
    constexpr size_t kGroup = 32;
    alignas(64) float scores[kGroup * kBlockSize];
    for (size_t first = 0; first < count; first += kGroup) {
      const size_t last = first + kGroup < count ? first + kGroup : count;
      for (size_t b = first; b < last; ++b) {
        prefetcher.advance();
        score_block(inputs, outputs + scratch_.blocks[b] * kBlock, stride(),
                    scores + (b - first) * kBlockSize);
      }
      for (size_t b = first; b < last; ++b) {
        const float sign = scratch_.blocks[b] < tile_.outputs / kBlock ? 1.0F : -1.0F;
        float* block = block_at(row, scratch_.blocks[b]);
        for (size_t at = 0; at < kBlockSize; at += kLanes) {
          const Vec weight = load(block + at);
          const Logistic fit = logistic(sign * load(scores + (b - first) * kBlockSize + at));
          loss += weight * fit.loss;
          store(block + at, sign * weight * fit.slope);
        }
      }
    }
    float* out[kBlock];
    place_gradients(tile_.steps + row * kBlock, scratch_.gradients + row * kBlock * stride(), out);
    combine_blocks<kBlock, 1>(block_at(row, 0), kBlockSize, scratch_.blocks, count, outputs,
                              stride(), out, prefetcher);
    loss_ = loss;
    prefetcher_ = prefetcher;
  }

  [[gnu::noinline]] void step_outputs(size_t column) {
    size_t count = 0;
    for (size_t row = 0; row < tile_.inputs / kBlock; ++row) {
      scratch_.blocks[count] = row;
      count += scratch_.used[row * columns_ + column];
    }
    const RowStep* steps = tile_.steps + tile_.inputs + column * kBlock;
    float* gradients = scratch_.gradients + tile_.inputs * stride();
    float* out[kBlock];
    place_gradients(steps, gradients, out);
    Prefetcher prefetcher = prefetcher_;
    combine_blocks<1, kBlock>(block_at(0, column), columns_ * kBlockSize, scratch_.blocks, count,
                              scratch_.rows, stride(), out, prefetcher);
    prefetcher_ = prefetcher;
    for (size_t b = 0; b < count; ++b) {
      for (size_t v = 0; v < kBlockVecs; ++v)
        store(block_at(scratch_.blocks[b], column) + v * kLanes, Vec{});
    }
    take_steps(steps, gradients);
  }

  NETEMB_INLINE void place_gradients(const RowStep* steps, float* own, float** out) const {
    for (size_t i = 0; i < kBlock; ++i) {
      out[i] = steps[i].stage >= 0 ? tile_.stage + steps[i].stage * stride() : own + i * stride();
    }
  }

  NETEMB_INLINE void take_steps(const RowStep* steps, const float* gradients) const {
    for (size_t i = 0; i < kBlock; ++i) {
      if (steps[i].stage < 0 && steps[i].rate > 0)
        take_step(table_, stride(), steps[i], gradients + i * stride());
    }
  }

  const Table& table_;
  const Tile& tile_;
  const TileScratch& scratch_;
  size_t columns_;  // of blocks
  Prefetcher prefetcher_;
  Vec loss_ = {};
  Bits random_ = {};
};

inline float train_tile(const Table& table, const Tile& tile, const TileScratch& scratch) {
  return table.stride == kUsualStride ? TileStep<kUsualStride>(table, tile, scratch).run()
                                      : TileStep<0>(table, tile, scratch).run();
}

template <size_t kFixed>
void apply_staged_rows(const Table& table, const RowStep* steps, size_t count, const float* stage) {
  constexpr size_t kAhead = 4;
  const size_t stride = fixed_or<kFixed>(table.stride);
  for (size_t i = 0; i < count; ++i) {
    if (i + kAhead < count) {
      prefetch_row(stage + steps[i + kAhead].stage * stride, stride);
      prefetch_row(row_at(table, stride, steps[i + kAhead].row), stride);
    }
    take_step(table, stride, steps[i], stage + steps[i].stage * stride);
  }
}

inline void apply_staged(const Table& table, const RowStep* steps, size_t count,
                         const float* stage) {
  (table.stride == kUsualStride ? apply_staged_rows<kUsualStride>
                                : apply_staged_rows<0>)(table, steps, count, stage);
}

}  // namespace netemb::kernels::NETEMB_LEVEL
