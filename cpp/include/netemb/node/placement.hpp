// Vectors for new nodes among old ones, with work that follows the new nodes' edges alone.
//
// A new node lies at the weighted mean of its neighbours, old and new, with three corrections:
// - Hubs say little about their neighbours, so they count less, and the offset that all neighbours
//   have in common, being hubs more often than not, is taken out.
// - A group of new nodes with few ties to the old would collapse, so each is drawn a little towards
//   its spectral vector among the new nodes.
// - Averaging pulls towards the centre, so each is moved back out as far as its neighbours are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/matching.hpp"
#include "netemb/node/propagation.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/node/spectral.hpp"

namespace netemb {

// Nodes that have their vectors.
struct Settled {
  const Matrix& vectors;
  std::span<const NodeId> rows;            // in use
  std::span<const std::uint32_t> degrees;  // by row; empty if they are not known

  double degree(NodeId row) const { return degrees.empty() ? 1 : degrees[row]; }
};

inline std::vector<std::uint32_t> degrees_of(const Adjacency& graph) {
  std::vector<std::uint32_t> degrees(graph.num_nodes());
  for (std::size_t node = 0; node < degrees.size(); ++node) degrees[node] = graph.degree(node);
  return degrees;
}

class Placement {
 public:
  // `graph` is undirected. `old_rows` has the row in `old` of each of its nodes that is not new.
  Placement(const Adjacency& graph, const MatchedRows& old_rows, const Settled& old)
      : old_(old), centre_(old.vectors.cols()), neighbours_centre_(centre_) {
    link(graph, old_rows);
    measure();
  }

  const std::vector<NodeId>& new_nodes() const { return new_nodes_; }

  // Writes the vector of new_nodes()[i] to row(i). One without a neighbour is left alone.
  void write(const std::function<float*(std::size_t)>& row, int threads, Progress& progress) const {
    if (new_nodes_.empty()) return;
    const std::size_t dim = centre_.size();
    Matrix offsets = settle(threads, progress);
    const std::vector<float> origin(dim);
    for_rows(threads, new_nodes_.size(), [&](std::size_t node) {
      if (arcs_.degree(node) == 0) return;
      // The fewer the neighbours, the less of what they share is that offset: a leaf copies its
      // one.
      const std::span<float> offset = offsets[node].first(dim);
      for (std::size_t i = 0; i < dim; ++i)
        offset[i] += (neighbours_centre_[i] - centre_[i]) / arcs_.degree(node);
      const float length = distance(offset, origin);
      const float scale = length > 0 ? offsets[node][dim] / length : 0;
      float* out = row(node);
      for (std::size_t i = 0; i < dim; ++i) out[i] = centre_[i] + scale * offset[i];
    });
  }

 private:
  static float say(double degree) { return 1 / (1 + degree / 100); }

  static float distance(std::span<const float> a, std::span<const float> b) {
    double square = 0;
    for (std::size_t i = 0; i < a.size(); ++i) square += (a[i] - b[i]) * double{a[i] - b[i]};
    return static_cast<float>(std::sqrt(square));
  }

  // Numbers the new nodes first and their old neighbours after them. Only the new keep their arcs.
  void link(const Adjacency& graph, const MatchedRows& old_rows) {
    MatchedRows place(graph.num_nodes());
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (old_rows[node]) continue;
      place[node] = new_nodes_.size();
      new_nodes_.push_back(node);
    }
    for (const NodeId node : new_nodes_) {
      for (auto arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
        const NodeId target = graph.targets[arc];
        if (target == node) continue;
        const std::optional<NodeId> old_row = old_rows[target];
        const NodeId number = place[target].value_or(new_nodes_.size() + anchors_.size());
        if (old_row && !place[target]) anchors_.push_back(*old_row);
        place[target] = number;
        arcs_.targets.push_back(number);
        arcs_.weights.push_back(std::max(
            graph.weight(arc) * say(old_row ? old_.degree(*old_row) : graph.degree(target)),
            std::numeric_limits<float>::min()));
        if (old_row) continue;
        among_new_.targets.push_back(number);
        if (graph.weighted()) among_new_.weights.push_back(graph.weights[arc]);
      }
      arcs_.offsets.push_back(arcs_.targets.size());
      among_new_.offsets.push_back(among_new_.targets.size());
    }
  }

  // From a sample of the old rows.
  void measure() {
    const std::size_t step = old_.rows.size() / 16384 + 1;
    double count = 0;
    double total = 0;
    for (std::size_t at = 0; at < old_.rows.size(); at += step) {
      const auto vector = old_.vectors[old_.rows[at]];
      const double degree = old_.degree(old_.rows[at]);
      const double weight = degree * say(degree);
      total += weight;
      const float share = 1 / ++count;
      const float weighted_share = total > 0 ? weight / total : 0;
      for (std::size_t i = 0; i < vector.size(); ++i) {
        centre_[i] += share * (vector[i] - centre_[i]);
        neighbours_centre_[i] += weighted_share * (vector[i] - neighbours_centre_[i]);
      }
    }
    for (std::size_t at = 0; at < old_.rows.size(); at += step)
      radius_ += distance(old_.vectors[old_.rows[at]], centre_) / count;
  }

  // Of unit length, or zero for a node with no new neighbour.
  Matrix own_vectors(int threads, Progress& progress) const {
    Matrix vectors(new_nodes_.size(), centre_.size());
    if (among_new_.num_arcs() == 0) return vectors;
    Matrix spare(vectors.rows(), vectors.cols());
    // Seeded by the model's size, so that groups added by different calls do not coincide.
    SpectralIteration iteration(among_new_, vectors, spare, old_.rows.size(), threads, progress);
    iteration.start();
    for (std::int64_t round = 0; round < SpectralIteration::rounds(vectors.rows()); ++round)
      iteration.round(round);
    set_lengths(vectors, 1, threads);
    return vectors;
  }

  // Directions from the centre. One more column holds the distance that each should have.
  Matrix settle(int threads, Progress& progress) const {
    constexpr float kOwnShare = 0.1;
    constexpr std::uint64_t kRounds = 32;
    const std::size_t count = new_nodes_.size();
    const std::size_t dim = centre_.size();
    progress.begin({"placing", "rounds", kRounds});
    const Matrix own = own_vectors(threads, progress);
    Matrix now(count + anchors_.size(), dim + 1);
    for_rows(threads, anchors_.size(), [&](std::size_t i) {
      const auto vector = old_.vectors[anchors_[i]];
      std::ranges::transform(vector, neighbours_centre_, now.row(count + i), std::minus());
      now[count + i][dim] = distance(vector, centre_);
    });
    for (std::size_t row = 0; row < count; ++row) now[row][dim] = radius_;
    Matrix next = now.clone();
    const Propagator propagator(arcs_, threads);
    for (std::uint64_t round = 0; round < (among_new_.num_arcs() > 0 ? kRounds : 1); ++round) {
      propagator.apply(now, next, {1, 0, 0}, progress);
      for_rows(threads, count, [&](std::size_t row) {
        if (among_new_.degree(row) == 0) return;
        for (std::size_t i = 0; i < dim; ++i)
          next[row][i] += kOwnShare * (radius_ * own[row][i] - next[row][i]);
      });
      std::swap(now, next);
      progress.update(round + 1);
    }
    return now;
  }

  Settled old_;
  std::vector<float> centre_;
  std::vector<float> neighbours_centre_;  // where the mean of a node's neighbours lies on average
  float radius_ = 0;                      // the mean distance from the centre
  std::vector<NodeId> new_nodes_;
  std::vector<NodeId> anchors_;  // the old neighbours' rows
  Adjacency arcs_;               // whose rows are not sorted
  Adjacency among_new_;
};

}  // namespace netemb
