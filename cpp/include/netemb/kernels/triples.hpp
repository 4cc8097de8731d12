// The table of kernels for knowledge graphs. Like kernels.hpp, it must define no function.
//
// They compare a panel of up to kPanel queries with many candidates. Scores have a row of kPanel
// floats per candidate, so that each query keeps to one SIMD lane from the product to the loss.
#pragma once

#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

// The score of candidate c for query q: q . c, -|q - c| in the L1 norm, or the same in the L2 norm.
enum class Measure : std::uint8_t { kDot, kL1, kL2 };

inline constexpr std::size_t kPanel = 64;

// The score of a candidate that is left out of a loss or a rank.
inline constexpr float kMasked = -3e38F;

template <class Float>
struct RowsOf {
  Float* data;
  std::size_t count;
  std::size_t stride;
};
using InputRows = RowsOf<const float>;
using OutputRows = RowsOf<float>;

struct Panel {
  Measure measure;
  std::size_t width;  // of every vector, with its padding of zeros: a multiple of 16
  InputRows queries;  // all kPanel rows must be readable
  float* columns;     // width x kPanel: the queries, transposed
  float* norms;       // kPanel
};

struct Candidates {
  InputRows rows;
  const float* norms;
};

// Row 0 of the scores is each query's answer, and the others are its negatives.
struct Contest {
  const float* scores;
  const float* weights;  // per row: how many entities it stands for
  std::size_t rows;
  std::size_t queries;
  float* slopes;  // out: of the loss, by each score
};

// One Adagrad step on a row, for the sum of some gradients. The padding stays zero.
struct AdagradStep {
  float* row;
  float* squares;  // of its gradients so far
  const float* const* gradients;
  std::size_t count;
  std::size_t cols;
  float rate;
  float damping;  // added to the squares
};

struct TripleKernels {
  // What `score` needs to know of each row: its sum for kL1, and otherwise its squared length.
  void (*norms)(Measure measure, InputRows rows, std::size_t width, float* out);
  // Fills in the panel's columns and norms.
  void (*prepare)(const Panel& panel);
  // A score has the same bits wherever its query and its candidate stand.
  void (*score)(const Panel& panel, const Candidates& candidates, float* scores);
  // Adds the gradients that `slopes`, which it spoils, pass on to the queries and the candidates.
  // A gradient's stride is that of its vectors, and its padding is not zero.
  void (*differentiate)(const Panel& panel, InputRows candidates, const float* scores,
                        float* slopes, float* by_query, float* by_candidate);
  // The same two, for query i with candidate i alone.
  void (*score_pairs)(const Panel& panel, InputRows candidates, float* scores);
  void (*differentiate_pairs)(const Panel& panel, InputRows candidates, const float* scores,
                              const float* slopes, float* by_query, float* by_candidate);

  // Each returns the sum of the queries' losses.
  float (*softmax_loss)(const Contest& contest);
  float (*margin_loss)(const Contest& contest, float margin);

  // Adds to rivals[i] 2 for each of query i's scores above answers[i], and 1 for each equal to it.
  void (*count_rivals)(const float* scores, std::size_t rows, const float* answers,
                       std::uint32_t* rivals);
  // out = left * right, in `width` columns. Element (i, k) of `left` is at
  // i * row_step + k * inner_step.
  void (*multiply)(const float* left, std::size_t row_step, std::size_t inner_step, InputRows right,
                   std::size_t width, OutputRows out);
  void (*adagrad)(const AdagradStep& step);
};

}  // namespace netemb::kernels
