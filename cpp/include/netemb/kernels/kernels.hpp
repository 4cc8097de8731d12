// The SIMD kernels, as a table of functions chosen for this processor. They take plain pointers and
// never allocate. Rows start on cache lines, and `stride` is a multiple of 16 floats.
//
// This header is also compiled for instruction sets that the processor may lack, so it must define
// no function: the linker could keep that copy.
#pragma once

#include <cstddef>
#include <cstdint>

namespace netemb::kernels {

// row = shrink * (row + rate * gradient), the step cut to length kMaxStep.
struct RowStep {
  std::uint32_t row;
  std::int32_t stage;  // where the gradient waits if the step is taken later; -1 if it is not
  float rate;
  float shrink;
};

// A row number with this bit is in the second table.
inline constexpr std::uint32_t kOutputTable = 1U << 31;

struct Table {
  float* rows[2];
  std::size_t stride;
};

// A sum of many gradients can overshoot where the same steps taken in turn would not.
inline constexpr float kMaxStep = 2;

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
  // A block whose weights add up to less is scaled up to this, or else skipped, at random and so
  // that its expected gradient stands. `seed` must be well mixed and odd.
  float least_block;
  std::uint64_t seed;
  float* stage;
  // Fetched into the cache meanwhile.
  const RowStep* upcoming;
  std::size_t upcoming_count;
};

struct TileScratch {
  float* gradients;        // inputs + kBlock rows
  const float** rows;      // one per step
  const float** upcoming;  // likewise
  std::uint16_t* blocks;   // inputs + outputs + negatives
  std::uint8_t* used;      // one per block of weights
};

// Pairs for the textbook procedure. Each is `width` rows: the input, the output, the negatives.
// There is at least one, and three more numbers may be read after the last.
struct Pairs {
  const std::uint32_t* rows;
  std::size_t count;
  std::size_t width;
  float rate;
  const float* penalties[2];  // by table and row: its share of λ per use; null if λ is 0
};

inline constexpr std::size_t kMaxPairWidth = 1008;

// out_i = mean * (the weighted mean of `in` over i's neighbours) + self * in_i + kept * out_i
struct Propagation {
  const std::uint64_t* offsets;  // as in Adjacency
  const std::uint32_t* targets;
  const float* weights;  // null if all are 1
  const float* in;
  float* out;
  std::size_t stride;
  float mean;
  float self;
  float kept;
  float slack;  // the mean counts this many more neighbours, all zero
};

// out (rows x stride) += left (rows x inner) * right (inner x stride). Element (i, k) of `left` is
// at i * row_step + k * inner_step.
struct Product {
  const float* left;
  std::size_t row_step;
  std::size_t inner_step;
  const float* right;
  float* out;
  std::size_t rows;
  std::size_t inner;
  std::size_t stride;
};

// The tables for knowledge graphs, neural networks and search, each declared in a header of its
// own.
struct TripleKernels;
struct MessageKernels;
struct SearchKernels;

struct Kernels {
  const char* level;
  const TripleKernels* triples;
  const MessageKernels* messages;
  const SearchKernels* search;

  // One gradient step on all of a tile's pairs at once. Returns their loss.
  float (*train_tile)(const Table& table, const Tile& tile, const TileScratch& scratch);
  // Takes the steps whose gradients train_tile left in `stage`, in order.
  void (*apply_staged)(const Table& table, const RowStep* steps, std::size_t count,
                       const float* stage);
  // One gradient step on each pair in turn. Returns their loss.
  float (*train_pairs)(const Table& table, const Pairs& pairs);
  // For rows [begin, end).
  void (*propagate)(const Propagation& job, std::size_t begin, std::size_t end);
  void (*multiply_add)(const Product& product);
  // out[i] = a_i . b_i for `count` rows.
  void (*row_dots)(const float* a, const float* b, std::size_t count, std::size_t stride,
                   float* out);
};

// The kernels of `level` ("baseline", "avx2" or "avx512"), or null if this processor lacks it.
const Kernels* find(const char* level);

// The level that the environment variable NETEMB_SIMD names, or else the best there is.
const Kernels& active();

}  // namespace netemb::kernels
