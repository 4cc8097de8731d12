// The cosine by which neighbours are ranked. It is the same arithmetic on every processor, so equal
// vectors tie exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/graph/ids.hpp"

namespace netemb {

struct Neighbour {
  NodeId row;
  float score;  // the cosine, or 0 if either vector is zero or not finite
};

namespace detail {

// Of `a` and `b`, which are padded with zeros to whole cache lines.
inline float padded_dot(const float* a, const float* b, std::size_t stride) {
  using Lanes = float __attribute__((vector_size(16), may_alias));
  constexpr std::size_t kWidth = sizeof(Lanes) / sizeof(float);
  const auto* x = reinterpret_cast<const Lanes*>(a);
  const auto* y = reinterpret_cast<const Lanes*>(b);
  Lanes s0{}, s1{}, s2{}, s3{};
  for (std::size_t i = 0; i < stride / kWidth; i += 4) {
    s0 += x[i] * y[i];
    s1 += x[i + 1] * y[i + 1];
    s2 += x[i + 2] * y[i + 2];
    s3 += x[i + 3] * y[i + 3];
  }
  const Lanes sum = (s0 + s1) + (s2 + s3);
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

inline bool is_ordinary_square(float square) { return square > 1e-30F && square < 1e30F; }

// Copies `vector` into the padded row `copy`, and returns the factor that gives that length 1.
inline float copy_for_cosine(std::span<const float> vector, float* copy) {
  std::ranges::copy(vector, copy);
  const float square = padded_dot(copy, copy, Matrix::padded(vector.size()));
  if (is_ordinary_square(square)) return 1 / std::sqrt(square);
  // Float has lost the length: the vector is tiny, huge, zero or not finite.
  double exact = 0;
  for (const double x : vector) exact += x * x;
  const bool has_direction = exact > 0 && std::isfinite(exact);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    copy[i] = has_direction ? static_cast<float>(vector[i] / std::sqrt(exact)) : 0;
  }
  return 1;
}

// The k best neighbours offered so far.
class BestNeighbours {
 public:
  explicit BestNeighbours(std::size_t k) : k_(k) {}

  void offer(Neighbour candidate) {
    if (heap_.size() == k_) {
      if (!ranks_before(candidate, heap_.front())) return;
      std::ranges::pop_heap(heap_, ranks_before);
      heap_.pop_back();
    }
    heap_.push_back(candidate);
    std::ranges::push_heap(heap_, ranks_before);
  }

  // Of the worst that is kept, once there are k.
  std::optional<float> least_score() const {
    return heap_.size() == k_ ? std::optional(heap_.front().score) : std::nullopt;
  }

  void merge(const BestNeighbours& other) {
    for (const Neighbour candidate : other.heap_) offer(candidate);
  }

  std::vector<Neighbour> ranked() && {
    std::ranges::sort_heap(heap_, ranks_before);
    return std::move(heap_);
  }

 private:
  static bool ranks_before(Neighbour a, Neighbour b) {
    return a.score > b.score || (a.score == b.score && a.row < b.row);
  }

  std::size_t k_;
  std::vector<Neighbour> heap_;  // the worst in front
};

}  // namespace detail
}  // namespace netemb
