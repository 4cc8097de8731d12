// The spectral embedding: vectors that vary slowly over the graph, found by subspace iteration on
// the random-walk matrix P. Each round
//
//   1. centres the rows and scales them to equal length;
//   2. whitens the columns;
//   3. applies a Chebyshev polynomial of P, which damps everything rougher than the columns are
//   now.
//
// The leading eigenvectors proper would spend every dimension on tiny components and dangling
// paths. So each large component takes steps 1 and 2 on its own, and the small ones take them
// together, in columns of their own. Within a component, step 1 protects the core, as does a little
// slack in P that lowers the eigenvalues of nodes far under the mean degree.
//
// The polynomial's degree is the least that reaches a fixed gain at eigenvalue 1. A sparse graph,
// whose eigenvalues crowd near 1 and whose products are cheap, gets many products in a round, and a
// dense one few. A mild filter comes last, which leaves the smoothest directions the longest.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/random.hpp"
#include "netemb/graph/components.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/propagation.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/node/whitening.hpp"

namespace netemb {

class SpectralIteration {
 public:
  // A larger graph has more eigenvalues near the top to tell apart.
  static std::int64_t rounds(std::size_t nodes) {
    return std::max<std::int64_t>(6, std::bit_width(nodes) - 3);
  }

  // `graph` is undirected and has an edge. The result is in `vectors`, which may change places with
  // `spare`.
  SpectralIteration(const Adjacency& graph, Matrix& vectors, Matrix& spare, std::uint64_t seed,
                    int threads, Progress& progress)
      : graph_(graph),
        x_(vectors),
        spare_(spare),
        seed_(seed),
        threads_(threads),
        progress_(progress),
        width_(std::min(x_.cols(), std::max<std::size_t>(x_.rows(), 256))),
        propagator_(graph, threads),
        whitener_(width_, x_.cols(), threads, progress) {
    const std::size_t most_small = std::max(x_.cols(), x_.rows() / kMostLarge);
    for_components(graph, [&](std::span<const NodeId> members) {
      std::vector<NodeId>& group = members.size() > most_small ? large_.emplace_back() : small_;
      group.insert(group.end(), members.begin(), members.end());
    });
    for (std::vector<NodeId>& group : large_) std::ranges::sort(group);  // for memory's sake
    std::vector<NodeId> pool = large_.empty() ? small_ : std::vector<NodeId>();
    for (const std::vector<NodeId>& group : large_)
      pool.insert(pool.end(), group.begin(), group.end());
    probes_ = sample(pool);
    double arcs = 0;
    for (const NodeId node : pool) arcs += graph.degree(node);
    slack_ = 0.05 * arcs / pool.size();
    // Small components get columns by their share of the arcs, less those that the large ones need.
    const double wanted = 2 * width_ * std::sqrt(1 - arcs / graph.num_arcs());
    const double needed = std::clamp(pool.size() / 64.0, width_ * 0.25, width_ * 0.75);
    small_columns_ = std::min(wanted, width_ - needed);
    if (small_columns_ < 8) small_columns_ = 0;  // too few to tell components apart
  }

  // Zeros stay zero: those of isolated nodes, and those that keep the columns of the small
  // components and of the large ones apart.
  void start() {
    const auto fill = [&](const std::vector<NodeId>& rows, std::size_t first, std::size_t last) {
      for_rows(threads_, rows.size(), [&](std::size_t i) {
        randomise(x_[rows[i]].subspan(first, last - first), 1,
                  Random(subseed(seed_, Stream::kSpectral, 0, rows[i])));
      });
    };
    fill(small_, 0, small_columns_ > 0 ? small_columns_ : width_);
    for (const std::vector<NodeId>& group : large_) fill(group, small_columns_, width_);
  }

  void round(std::int64_t index) {
    if (index > 0) {
      for (const std::vector<NodeId>& group : large_) even_out(group);
      if (!small_.empty()) even_out(small_);
    }
    const bool last = index + 1 == rounds(x_.rows());
    if (last && large_.size() > 1) set_components_apart();
    filter(last ? 5 : 20);
  }

 private:
  static constexpr std::size_t kMostLarge = 256;  // components; each costs a factorisation a round

  // Rows that stand for all of `rows` in an estimate.
  static std::vector<NodeId> sample(const std::vector<NodeId>& rows) {
    std::vector<NodeId> some(std::min<std::size_t>(1024, rows.size()));
    for (std::size_t i = 0; i < some.size(); ++i)
      some[i] = rows[shuffled(i, rows.size(), kGoldenRatio)];
    return some;
  }

  void even_out(const std::vector<NodeId>& rows) {
    std::vector<float> centre(width_);
    const std::vector<NodeId> some = sample(rows);
    const float share = 1.0F / some.size();
    for (const NodeId row : some) {
      for (std::size_t i = 0; i < width_; ++i) centre[i] += share * x_[row][i];
    }
    whitener_.whiten(x_, rows, [&](NodeId row) {
      const auto vector = x_[row];
      for (std::size_t i = 0; i < width_; ++i) vector[i] -= centre[i];
      set_length(kernels_, x_, row, 1);
    });
  }

  // Centring has laid the large components over one another.
  void set_components_apart() {
    std::vector<float> offset(width_);
    for (std::size_t c = 0; c < large_.size(); ++c) {
      randomise(offset, 1, Random(subseed(seed_, Stream::kSpectral, 1, c)));
      for (const NodeId row : large_[c]) {
        for (std::size_t i = small_columns_; i < width_; ++i) x_[row][i] += offset[i];
      }
    }
  }

  // The lower quartile of how much of itself a row finds in its neighbours. A mean would be set by
  // the smooth fringe, and the filter would then erase the core.
  double smoothness() {
    std::vector<float> ratios;
    for (const NodeId row : probes_) {
      const float square = row_dot(kernels_, x_, x_, row);
      if (square == 0) continue;
      propagator_.apply_rows(x_, spare_, {1, 0, 0, slack_}, row, row + 1);
      ratios.push_back(row_dot(kernels_, x_, spare_, row) / square);
    }
    if (ratios.empty()) return 0;
    const auto low = ratios.begin() + std::ssize(ratios) / 4;
    std::ranges::nth_element(ratios, low);
    return std::clamp(*low, 0.0F, 1.0F);
  }

  // The three-term recurrence for T_m((P - centre) / radius), which is at most 1 on [-1, cut].
  void filter(double gain) {
    const double cut = 0.8 * smoothness();
    const auto centre = static_cast<float>((cut - 1) / 2);
    const auto radius = static_cast<float>((cut + 1) / 2);
    const int degree = std::ceil(std::acosh(gain) / std::acosh((1 - centre) / radius));
    for (int step = 0; step < degree; ++step) {
      const float scale = (step == 0 ? 1 : 2) / radius;
      propagator_.apply(x_, spare_, {scale, -scale * centre, step == 0 ? 0.0F : -1.0F, slack_},
                        progress_);
      std::swap(x_, spare_);
    }
  }

  const kernels::Kernels& kernels_ = kernels::active();
  const Adjacency& graph_;
  Matrix& x_;
  Matrix& spare_;
  std::uint64_t seed_;
  int threads_;
  Progress& progress_;
  std::size_t width_;  // columns in use: a small graph needs no thousands, which are slow to whiten
  Propagator propagator_;
  Whitener whitener_;
  std::vector<std::vector<NodeId>> large_;
  std::vector<NodeId> small_;
  std::vector<NodeId> probes_;  // a sample of the large components, or else of the small
  float slack_ = 0;
  std::size_t small_columns_ = 0;  // the first; 0 if small components have none to themselves
};

}  // namespace netemb
