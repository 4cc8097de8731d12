// Exact nearest neighbours by cosine similarity, and finding a node by its label.
//
// Queries are answered in batches, so each pass over the table serves many of them. Every score
// comes from the same arithmetic, so equal vectors tie exactly, and the answer depends neither on
// the thread count nor on what else was asked. Nothing is cached: the table may change between
// calls.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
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

// Copies `vector` into the padded row `copy`, and returns the factor that gives that length 1.
inline float copy_for_cosine(std::span<const float> vector, float* copy) {
  std::ranges::copy(vector, copy);
  const float square = padded_dot(copy, copy, Matrix::padded(vector.size()));
  if (square > 1e-30F && square < 1e30F) return 1 / std::sqrt(square);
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

// For each of `rows`, the k other rows most similar to it, or all if there are fewer: best first,
// and ties in order of row.
inline std::vector<std::vector<Neighbour>> most_similar(const Matrix& vectors,
                                                        std::span<const NodeId> rows, std::size_t k,
                                                        int threads, Progress& progress) {
  constexpr std::size_t kBatch = 32;  // queries; at 128 dimensions they fit the first-level cache
  constexpr std::size_t kChunk = 4096;
  for (const NodeId row : rows) {
    if (row >= vectors.rows()) throw InputError("no row ", row, " among ", vectors.rows());
  }
  std::vector<std::vector<Neighbour>> answers(rows.size());
  if (k == 0) return answers;

  Matrix queries(kBatch, vectors.cols());
  Matrix scratch(threads, vectors.cols());
  std::array<float, kBatch> query_scales{};
  progress.begin({"searching", "nodes", rows.size()});
  for (std::size_t first = 0; first < rows.size(); first += kBatch) {
    const auto batch = rows.subspan(first, std::min(kBatch, rows.size() - first));
    for (std::size_t q = 0; q < batch.size(); ++q) {
      query_scales[q] = detail::copy_for_cosine(vectors[batch[q]], queries.row(q));
    }
    std::vector best(threads, std::vector(batch.size(), detail::BestNeighbours(k)));
    parallel_chunks(
        threads, vectors.rows(), kChunk, [&](std::size_t begin, std::size_t end, int thread) {
          float* copy = scratch.row(thread);
          for (auto row = static_cast<NodeId>(begin); row < end; ++row) {
            const float scale = detail::copy_for_cosine(vectors[row], copy);
            for (std::size_t q = 0; q < batch.size(); ++q) {
              if (row == batch[q]) continue;
              const float cosine = detail::padded_dot(copy, queries.row(q), queries.stride()) *
                                   (scale * query_scales[q]);
              best[thread][q].offer({row, std::clamp(cosine, -1.0F, 1.0F)});
            }
          }
          progress.update(first);
        });
    for (std::size_t q = 0; q < batch.size(); ++q) {
      for (int thread = 1; thread < threads; ++thread) best[0][q].merge(best[thread][q]);
      answers[first + q] = std::move(best[0][q]).ranked();
    }
  }
  return answers;
}

inline std::vector<Neighbour> most_similar(const Matrix& vectors, NodeId row, std::size_t k,
                                           int threads = available_threads()) {
  Progress quiet;
  return std::move(most_similar(vectors, std::span(&row, 1), k, threads, quiet).front());
}

// The row whose Ids::label is `label`. In a bipartite graph the side may be left out when only one
// side has the id. Throws if no node fits, or several do.
inline NodeId find_row(const Ids& ids, std::string_view label) {
  std::vector<NodeId> exact;
  std::vector<NodeId> bare;
  for (NodeId row = 0; row < ids.size(); ++row) {
    if (!label.ends_with(ids.text(row))) continue;
    if (ids.label(row) == label) {
      exact.push_back(row);
    } else if (ids.text(row) == label) {
      bare.push_back(row);
    }
  }
  const std::vector<NodeId>& found = exact.empty() ? bare : exact;
  if (found.empty()) throw InputError("no node '", label, "' in the model");
  if (found.size() == 1) return found[0];
  throw InputError("both sides have a node '", label, "'; say '0:", label, "' or '1:", label, "'");
}

}  // namespace netemb
