// The spectral embedding: vectors that vary slowly over the graph, found by subspace iteration on
// the random-walk matrix P. Each round
//
//   1. centres each large component, and scales the rows to equal length;
//   2. whitens the columns, through the Cholesky factor of their covariance;
//   3. applies a Chebyshev polynomial of P, which damps everything rougher than the columns are
//   now.
//
// The leading eigenvectors proper would spend every dimension on tiny components and dangling
// paths. Step 1 prevents that, helped by a little slack in P that lowers the eigenvalues of nodes
// far under the mean degree.
//
// The polynomial's degree is the least that reaches a fixed gain at eigenvalue 1. A sparse graph,
// whose eigenvalues crowd near 1 and whose products are cheap, gets many products in a round, and a
// dense one few. A mild filter comes last, which leaves the smoothest directions the longest.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/random.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/components.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/propagation.hpp"
#include "netemb/node/rows.hpp"

namespace netemb {

class SpectralIteration {
 public:
  // A larger graph has more eigenvalues near the top to tell apart.
  static std::int64_t rounds(std::size_t nodes) {
    return std::max<std::int64_t>(6, std::bit_width(nodes) - 3);
  }

  // `graph` is undirected. The result is in `vectors`, which may change places with `spare`.
  SpectralIteration(const Adjacency& graph, Matrix& vectors, Matrix& spare, std::uint64_t seed,
                    int threads, Progress& progress)
      : graph_(graph),
        x_(vectors),
        spare_(spare),
        seed_(seed),
        threads_(threads),
        progress_(progress),
        propagator_(graph, threads),
        component_of_(graph.num_nodes()) {
    for (const std::vector<NodeId>& members : components_over(graph, vectors.cols())) {
      std::vector<NodeId>& sample = component_samples_.emplace_back();
      for (std::size_t i = 0; i < std::min(kSample, members.size()); ++i) {
        sample.push_back(members[shuffled(i, members.size(), kGoldenRatio)]);
      }
      for (const NodeId node : members) component_of_[node] = component_samples_.size();
    }
  }

  // Isolated nodes are zero, here and after every round.
  void start() {
    for_rows(threads_, x_.rows(), [&](std::size_t row) {
      randomise(x_[row].first(width_), graph_.degree(row) > 0 ? 1 : 0,
                Random(subseed(seed_, Stream::kSpectral, 0, row)));
    });
  }

  void round(std::int64_t index) {
    if (index > 0) whiten();
    const bool last = index + 1 == rounds(x_.rows());
    if (last) set_components_apart();
    filter(last ? 5 : 20);
  }

 private:
  static constexpr std::size_t kBlockRows = 64;  // that stay in the first-level cache

  static constexpr std::size_t kSample = 1024;  // rows that stand for all in an estimate

  // Row c is the centre of large component c, and row 0 is zero.
  Matrix component_centres() const {
    Matrix centres(component_samples_.size() + 1, x_.cols());
    parallel_for(threads_, component_samples_.size(), [&](std::size_t component, int /*thread*/) {
      const auto centre = centres[component + 1];
      const float share = 1.0F / component_samples_[component].size();
      for (const NodeId node : component_samples_[component]) {
        for (std::size_t i = 0; i < centre.size(); ++i) centre[i] += share * x_[node][i];
      }
    });
    return centres;
  }

  // Centring has laid the large components over one another.
  void set_components_apart() {
    if (component_samples_.size() < 2) return;
    Matrix offsets(component_samples_.size() + 1, x_.cols());
    for (std::size_t c = 1; c < offsets.rows(); ++c)
      randomise(offsets[c].first(width_), 1, Random(subseed(seed_, Stream::kSpectral, 1, c)));
    for_rows(threads_, x_.rows(), [&](std::size_t row) {
      for (std::size_t i = 0; i < x_.cols(); ++i) x_[row][i] += offsets[component_of_[row]][i];
    });
  }

  // The lower quartile, over a sample of the rows, of how much of itself a row finds in its
  // neighbours. A mean would be set by the smooth fringe, and the filter would then erase the core.
  double smoothness() {
    const std::size_t count = std::min(kSample, x_.rows());
    std::vector<float> ratios;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = shuffled(i, x_.rows(), kGoldenRatio);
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
    const int degree =
        std::min<double>(8, std::ceil(std::acosh(gain) / std::acosh((1 - centre) / radius)));
    for (int step = 0; step < degree; ++step) {
      const float scale = (step == 0 ? 1 : 2) / radius;
      propagator_.apply(x_, spare_, {scale, -scale * centre, step == 0 ? 0.0F : -1.0F, slack_},
                        progress_);
      std::swap(x_, spare_);
    }
  }

  // Evens out the rows. Returns the sums of their outer products and, in one more row, of
  // themselves.
  Matrix even_out_and_sum() {
    const std::size_t dim = width_;
    const std::size_t stride = x_.stride();
    // Partial sums over parts that do not depend on the threads, added in order.
    const std::size_t parts = std::clamp<std::size_t>(x_.rows() / (4 * stride), 1, 64);
    const std::size_t part_rows = (x_.rows() + parts - 1) / parts;
    const Matrix centres = component_centres();
    Matrix sums(parts * (dim + 1), x_.cols());
    parallel_chunks(threads_, x_.rows(), part_rows,
                    [&](std::size_t begin, std::size_t end, int /*thread*/) {
                      float* const out = sums.row(begin / part_rows * (dim + 1));
                      const float one = 1;
                      for (std::size_t first = begin; first < end; first += kBlockRows) {
                        const std::size_t count = std::min(kBlockRows, end - first);
                        for (std::size_t row = first; row < first + count; ++row) {
                          for (std::size_t i = 0; i < dim; ++i)
                            x_[row][i] -= centres[component_of_[row]][i];
                          const float square = row_dot(kernels_, x_, x_, row);
                          const float scale = square > 0 ? 1 / std::sqrt(square) : 0;
                          for (float& x : x_[row]) x *= scale;
                        }
                        kernels_.multiply_add(
                            {x_.row(first), 1, stride, x_.row(first), out, dim, count, stride});
                        kernels_.multiply_add(
                            {&one, 0, 0, x_.row(first), out + dim * stride, 1, count, stride});
                        progress_.poll();
                      }
                    });
    for (std::size_t i = (dim + 1) * stride, at = 0; i < sums.rows() * stride; ++i) {
      sums.row(0)[at] += sums.row(0)[i];
      at = at + 1 == (dim + 1) * stride ? 0 : at + 1;
    }
    return sums.view(0, dim + 1);
  }

  void whiten() {
    using Rows = Eigen::Map<Eigen::Matrix<float, -1, -1, Eigen::RowMajor>, 0, Eigen::OuterStride<>>;
    const auto dim = static_cast<Eigen::Index>(width_);
    const std::size_t stride = x_.stride();
    Matrix sums = even_out_and_sum();
    Rows moments(sums.row(0), dim + 1, dim, Eigen::OuterStride<>(stride));
    const Eigen::RowVectorXd mean = moments.row(dim).cast<double>() / connected_;
    Eigen::MatrixXd covariance = moments.topRows(dim).cast<double>() / connected_;
    // The ridge outweighs rounding, and lets a graph have fewer nodes than dimensions.
    const double ridge = 1e-4 * covariance.trace() / dim + 1e-30;
    covariance -= mean.transpose() * mean;
    covariance.diagonal().array() += ridge;
    const Eigen::MatrixXd factor = covariance.llt().matrixU();
    Eigen::MatrixXd map = Eigen::MatrixXd::Identity(dim, dim);  // becomes the factor's inverse
    parallel_chunks(threads_, width_, 64,
                    [&](Eigen::Index begin, Eigen::Index end, int /*thread*/) {
                      factor.topLeftCorner(end, end).triangularView<Eigen::Upper>().solveInPlace(
                          map.block(0, begin, end, end - begin));
                      progress_.poll();
                    });
    moments.topRows(dim) = map.cast<float>();
    moments.row(dim) = (-mean * map).cast<float>();

    parallel_chunks(threads_, x_.rows(), 2 * kBlockRows,
                    [&](std::size_t begin, std::size_t end, int /*thread*/) {
                      for (std::size_t row = begin; row < end; ++row) {
                        std::copy_n(graph_.degree(row) > 0 ? sums.row(dim) : x_.row(row), stride,
                                    spare_.row(row));
                      }
                      kernels_.multiply_add({x_.row(begin), stride, 1, sums.row(0),
                                             spare_.row(begin), end - begin, width_, stride});
                      progress_.poll();
                    });
    std::swap(x_, spare_);
  }

  double count_connected() const {
    double count = 0;
    for (std::size_t node = 0; node < graph_.num_nodes(); ++node)
      count += graph_.degree(node) > 0 ? 1 : 0;
    return count;
  }

  const kernels::Kernels& kernels_ = kernels::active();
  const Adjacency& graph_;
  Matrix& x_;
  Matrix& spare_;
  std::uint64_t seed_;
  int threads_;
  Progress& progress_;
  Propagator propagator_;
  std::vector<NodeId> component_of_;  // from 1 among those with more nodes than dimensions; else 0
  std::vector<std::vector<NodeId>> component_samples_;
  // The columns in use. A small graph has no need of thousands, which would be slow to whiten.
  std::size_t width_ = std::min(x_.cols(), std::max<std::size_t>(x_.rows(), 256));
  double connected_ = count_connected();
  float slack_ = 0.05 * graph_.num_arcs() / connected_;
};

}  // namespace netemb
