// Exact nearest neighbours by cosine similarity.
//
// One pass over the table serves a batch of queries. A matrix product in registers screens each row
// against the worst neighbour that each query has so far, with a margin for its rounding. The few
// rows that pass are scored as in cosine.hpp, so the answer depends neither on the processor, the
// thread count nor what else was asked. Nothing is cached: the table may change between calls.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/kernels/search.hpp"
#include "netemb/node/cosine.hpp"

namespace netemb {

// Whether `row` may be among the neighbours of the row `query`. Empty allows all.
using Eligible = std::function<bool(NodeId query, NodeId row)>;

namespace detail {

struct QueryBatch {
  QueryBatch(const Matrix& vectors, std::span<const NodeId> batch)
      : rows(batch),
        copies(rows.size(), vectors.cols()),
        panels(panel_count() * vectors.cols(), kernels::kPanel) {
    for (std::size_t q = 0; q < rows.size(); ++q) {
      scales.push_back(copy_for_cosine(vectors[rows[q]], copies.row(q)));
      for (std::size_t k = 0; k < vectors.cols(); ++k)
        panels[q / kernels::kPanel * vectors.cols() + k][q % kernels::kPanel] =
            copies[q][k] * scales[q];
    }
  }

  std::size_t panel_count() const { return (rows.size() + kernels::kPanel - 1) / kernels::kPanel; }

  std::span<const NodeId> rows;
  Matrix copies;
  std::vector<float> scales;
  Matrix panels;  // of unit length, transposed
};

// One thread's part of a search. It must meet its rows in rising order.
class alignas(64) Searcher {
 public:
  Searcher(const Matrix& vectors, const QueryBatch& queries, std::size_t k,
           const Eligible& eligible)
      : best(queries.rows.size(), BestNeighbours(k)),
        vectors_(vectors),
        queries_(queries),
        eligible_(eligible),
        floors_(queries.panel_count() * kernels::kPanel, -kInfinity),
        copy_(1, vectors.cols()) {}

  void search(std::size_t begin, std::size_t end) {
    for (; begin < end; begin += kRows) search_rows(begin, std::min(kRows, end - begin));
  }

  std::vector<BestNeighbours> best;

 private:
  static constexpr std::size_t kRows = 48;
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();

  static bool is_zero(std::span<const float> vector) {
    return std::ranges::all_of(vector, [](float x) { return x == 0; });
  }

  void search_rows(std::size_t first, std::size_t count) {
    const kernels::RowSpan rows{vectors_.row(first), count, vectors_.stride(), vectors_.cols()};
    std::array<float, kRows> scales{};
    std::array<float, kRows> dots{};
    kernels_.measure(rows, queries_.copies.row(0), scales.data(), dots.data());
    // A scale that is not a number passes the screen.
    for (std::size_t i = 0; i < count; ++i) {
      scales[i] = is_ordinary_square(scales[i])  ? 1 / std::sqrt(scales[i])
                  : is_zero(vectors_[first + i]) ? 0
                                                 : std::numeric_limits<float>::quiet_NaN();
    }
    if (best.size() == 1) {
      for (std::size_t i = 0; i < count; ++i) {
        if (!(dots[i] * scales[i] * queries_.scales[0] < floors_[0])) offer(first + i, 0, 1);
      }
      return;
    }
    std::array<std::uint64_t, kRows> passed{};
    for (std::size_t q = 0; q < best.size(); q += kernels::kPanel) {
      const std::size_t width = std::min(kernels::kPanel, best.size() - q);
      kernels_.screen({rows, scales.data(), queries_.panels.row(q / kernels::kPanel * rows.dim),
                       &floors_[q], width, passed.data()});
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint64_t bits = passed[i] & (~std::uint64_t{0} >> (kernels::kPanel - width));
        if (bits != 0) offer(first + i, q, bits);
      }
    }
  }

  // Offers `row` to the queries whose bits, counted from `first`, are set.
  void offer(NodeId row, std::size_t first, std::uint64_t bits) {
    const float scale = copy_for_cosine(vectors_[row], copy_.row(0));
    for (; bits != 0; bits &= bits - 1) {
      const std::size_t q = first + std::countr_zero(bits);
      if (row == queries_.rows[q] || (eligible_ && !eligible_(queries_.rows[q], row))) continue;
      const float cosine = padded_dot(copy_.row(0), queries_.copies.row(q), copy_.stride()) *
                           (scale * queries_.scales[q]);
      best[q].offer({row, std::clamp(cosine, -1.0F, 1.0F)});
      if (const auto least = best[q].least_score()) {
        // A later row loses a tie, so none can do better at 1, or against a zero query.
        const bool settled = *least == 1 || (*least == 0 && is_zero(queries_.copies[q]));
        floors_[q] = settled ? kInfinity : *least - margin_;
      }
    }
  }

  const kernels::SearchKernels& kernels_ = *kernels::active().search;
  const Matrix& vectors_;
  const QueryBatch& queries_;
  const Eligible& eligible_;
  std::vector<float> floors_;
  Matrix copy_;
  float margin_ = 2 * (vectors_.cols() + 8) * std::numeric_limits<float>::epsilon();
};

}  // namespace detail

// For each of `rows`, the k other rows most similar to it, or all if there are fewer: best first,
// and ties in order of row.
inline std::vector<std::vector<Neighbour>> most_similar(const Matrix& vectors,
                                                        std::span<const NodeId> rows, std::size_t k,
                                                        int threads, Progress& progress,
                                                        const Eligible& eligible = {}) {
  constexpr std::size_t kChunk = 1536;
  constexpr std::size_t kBatchFloats = 1 << 16;  // so that the queries stay in the second cache
  for (const NodeId row : rows) {
    if (row >= vectors.rows()) throw InputError("no row ", row, " among ", vectors.rows());
  }
  std::vector<std::vector<Neighbour>> answers(rows.size());
  if (k == 0) return answers;

  const std::size_t panels =
      std::clamp<std::size_t>(kBatchFloats / kernels::kPanel / vectors.cols(), 1, 8);
  const std::size_t size = panels * kernels::kPanel;
  const std::size_t batches = (rows.size() + size - 1) / size;
  // With many batches each thread takes its own. With few, the threads share each one's pass.
  const int sharing = std::cmp_less(batches, 8 * threads) ? threads : 1;
  progress.begin({"searching", "nodes", rows.size()});
  parallel_for(threads / sharing, batches, [&](std::size_t batch, int /*thread*/) {
    const std::size_t first = batch * size;
    const detail::QueryBatch queries(vectors,
                                     rows.subspan(first, std::min(size, rows.size() - first)));
    std::vector<detail::Searcher> searchers;
    searchers.reserve(sharing);
    for (int i = 0; i < sharing; ++i) searchers.emplace_back(vectors, queries, k, eligible);
    parallel_chunks(sharing, vectors.rows(), kChunk,
                    [&](std::size_t begin, std::size_t end, int thread) {
                      searchers[thread].search(begin, end);
                      progress.update(first);
                    });
    for (std::size_t q = 0; q < queries.rows.size(); ++q) {
      for (int i = 1; i < sharing; ++i) searchers[0].best[q].merge(searchers[i].best[q]);
      answers[first + q] = std::move(searchers[0].best[q]).ranked();
    }
  });
  return answers;
}

inline std::vector<Neighbour> most_similar(const Matrix& vectors, NodeId row, std::size_t k,
                                           int threads = available_threads()) {
  Progress quiet;
  return std::move(most_similar(vectors, std::span(&row, 1), k, threads, quiet).front());
}

}  // namespace netemb
