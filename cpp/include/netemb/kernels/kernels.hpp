// The SIMD kernels, as a table of functions chosen for this processor. They take plain pointers and
// never allocate. Rows start on cache lines, and `stride` is a multiple of 16 floats.
//
// This header is also compiled for instruction sets that the processor may lack, so it must define
// no function: the linker could keep that copy.
#pragma once

#include <cstddef>
#include <cstdint>

namespace netemb::kernels {

// row = shrink * (row + rate * gradient), the step cut to length `max_step`.
struct RowStep {
  std::uint32_t row;
  std::int32_t stage;  // where the gradient waits if the step is taken later; -1 if it is not
  float rate;
  float shrink;
};

struct Table {
  float* rows;
  std::size_t stride;
  float max_step;
};

inline constexpr std::size_t kBlock = 4;

// Pairs between a few input and output rows, with negatives that all the inputs share.
struct Tile {
  // Inputs, outputs and negatives in turn. Each count is a multiple of kBlock, made so by steps
  // of rate 0 that have no weight.
  const RowStep* steps;
  std::size_t inputs;
  std::size_t outputs;
  std::size_t negatives;
  // How often each pair occurs, in kBlock x kBlock blocks: input i with output j is at
  // i / 4 * 4 * (outputs + negatives) + 4 * j + i % 4. The places of the negatives are not set.
  // All of it is zero afterwards.
  float* weights;
  float negative_share;  // the weight of each negative per pair of an input
  float* stage;
  // Fetched into the cache meanwhile.
  const RowStep* upcoming;
  std::size_t upcoming_count;
};

struct TileScratch {
  float* gradients;       // inputs + kBlock rows
  const float** rows;     // one per step
  std::uint16_t* blocks;  // inputs + outputs + negatives
  std::uint8_t* used;  // one per block of weights
};

// Pairs for the textbook procedure. Each is `width` rows: the input, the output, the negatives.
struct Pairs {
  const std::uint32_t* rows;
  std::size_t count;
  std::size_t width;
  float rate;
  const float* penalties;  // by row: its share of λ each time it is used; null if there is none
};

inline constexpr std::size_t kMaxPairWidth = 1008;

struct Kernels {
  const char* level;

  // One gradient step on all of a tile's pairs at once. Returns their loss.
  float (*train_tile)(const Table& table, const Tile& tile, const TileScratch& scratch);
  // Takes the steps whose gradients train_tile left in `stage`, in order.
  void (*apply_staged)(const Table& table, const RowStep* steps, std::size_t count,
                       const float* stage);
  // One gradient step on each pair in turn. Returns their loss.
  float (*train_pairs)(const Table& table, const Pairs& pairs);
  // The sum of the lengths of `count` rows.
  double (*sum_norms)(const float* rows, std::size_t count, std::size_t stride);
};

// The kernels of `level` ("baseline", "avx2" or "avx512"), or null if this processor lacks it.
const Kernels* find(const char* level);

// The level that the environment variable NETEMB_SIMD names, or else the best there is.
const Kernels& active();

}  // namespace netemb::kernels
