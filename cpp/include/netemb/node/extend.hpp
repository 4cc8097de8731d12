// Vectors for new nodes, in the space of an embedding whose own rows stay as they are.
//
// A new node lies at the weighted mean of its neighbours, old and new, so the work follows the new
// edges alone. That would collapse a group of new nodes with few ties to the old, so each is also
// drawn a little towards its spectral vector among the new nodes. Averaging pulls vectors towards
// the centre; each is then moved back out to its neighbours' mean distance from it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/matching.hpp"
#include "netemb/graph/undirected.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/propagation.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/node/spectral.hpp"

namespace netemb {
namespace detail {

// The graph's nodes, numbered afresh: the new ones first. Only those keep their arcs.
struct Frontier {
  Frontier(const Adjacency& graph, const MatchedRows& old_rows) {
    std::vector<std::optional<NodeId>> place(graph.num_nodes());
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (old_rows[node]) continue;
      place[node] = new_nodes.size();
      new_nodes.push_back(node);
    }
    for (const NodeId node : new_nodes) {
      for (auto arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
        const NodeId target = graph.targets[arc];
        if (target == node) continue;
        const std::optional<NodeId> old_row = old_rows[target];
        std::optional<NodeId>& at = place[target];
        if (!at) {
          at = new_nodes.size() + anchors.size();
          anchors.push_back(old_row.value_or(0));
        }
        add_arc(arcs, *at, graph, arc);
        if (!old_row) add_arc(among_new, *at, graph, arc);
      }
      arcs.offsets.push_back(arcs.targets.size());
      among_new.offsets.push_back(among_new.targets.size());
    }
  }

  static void add_arc(Adjacency& to, NodeId target, const Adjacency& from, std::uint64_t arc) {
    to.targets.push_back(target);
    if (from.weighted()) to.weights.push_back(from.weights[arc]);
  }

  std::vector<NodeId> new_nodes;  // in the graph
  std::vector<NodeId> anchors;    // the old neighbours' rows in the embedding
  Adjacency arcs;                 // whose rows are not sorted
  Adjacency among_new;
};

inline float distance(std::span<const float> a, std::span<const float> b) {
  double square = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    square += (a[i] - b[i]) * static_cast<double>(a[i] - b[i]);
  return static_cast<float>(std::sqrt(square));
}

// The mean of a table's rows and their mean distance from it, from a sample.
struct Spread {
  explicit Spread(const Matrix& vectors) : centre(vectors.cols()) {
    const std::size_t step = vectors.rows() / 4096 + 1;
    const float share = 1.0F / ((vectors.rows() + step - 1) / step);
    for (std::size_t row = 0; row < vectors.rows(); row += step) {
      for (std::size_t i = 0; i < centre.size(); ++i) centre[i] += share * vectors[row][i];
    }
    for (std::size_t row = 0; row < vectors.rows(); row += step)
      radius += share * distance(vectors[row], centre);
  }

  std::vector<float> centre;
  float radius = 0;
};

// Of unit length, or zero for a node without arcs.
inline Matrix spectral_vectors(const Adjacency& graph, std::size_t dim, std::uint64_t seed,
                               int threads, Progress& progress) {
  Matrix vectors(graph.num_nodes(), dim);
  if (graph.num_arcs() == 0) return vectors;
  Matrix spare(graph.num_nodes(), dim);
  SpectralIteration iteration(graph, vectors, spare, seed, threads, progress);
  iteration.start();
  for (std::int64_t round = 0; round < SpectralIteration::rounds(graph.num_nodes()); ++round)
    iteration.round(round);
  set_lengths(vectors, 1, threads);
  return vectors;
}

// Rows about the centre, new nodes first. One more column holds the distance that each should have.
inline Matrix settle(const Frontier& frontier, const Matrix& old, const Spread& spread, int threads,
                     Progress& progress) {
  constexpr float kOwnShare = 0.1;
  constexpr std::uint64_t kRounds = 32;
  const std::size_t count = frontier.new_nodes.size();
  const std::size_t dim = old.cols();
  progress.begin({"extending", "rounds", kRounds});
  // Seeded by the model's size, so that groups added by different calls do not coincide.
  const Matrix own = spectral_vectors(frontier.among_new, dim, old.rows(), threads, progress);
  Matrix now(count + frontier.anchors.size(), dim + 1);
  for_rows(threads, frontier.anchors.size(), [&](std::size_t i) {
    const auto vector = old[frontier.anchors[i]];
    std::ranges::transform(vector, spread.centre, now.row(count + i), std::minus());
    now[count + i][dim] = distance(vector, spread.centre);
  });
  for (std::size_t row = 0; row < count; ++row) now[row][dim] = spread.radius;
  Matrix next = now.clone();
  const Propagator propagator(frontier.arcs, threads);
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    propagator.apply(now, next, {1, 0, 0}, progress);
    for_rows(threads, count, [&](std::size_t row) {
      if (frontier.among_new.degree(row) == 0) return;
      for (std::size_t i = 0; i < dim; ++i)
        next[row][i] += kOwnShare * (spread.radius * own[row][i] - next[row][i]);
    });
    std::swap(now, next);
    progress.update(round + 1);
  }
  return now;
}

}  // namespace detail

// A copy of `old` with a row for each node of `edges` that it lacks. Direction plays no part, nor
// do edges between old nodes. A new node without edges gets the zero vector.
inline Embedding extend(const Embedding& old, const Graph& edges, int threads, Progress& progress) {
  const Ids& added = *edges.ids;
  if (added.sides.empty() && !old.ids->sides.empty())
    throw InputError("the model is bipartite, so the new edges must be; set bipartite=True");
  const MatchedRows old_rows = match_rows(added, *old.ids);
  const detail::Frontier frontier = edges.directed ? detail::Frontier(undirected(edges), old_rows)
                                                   : detail::Frontier(edges, old_rows);
  auto ids = std::make_shared<Ids>(*old.ids);
  for (const NodeId node : frontier.new_nodes) {
    if (ids->sides.empty() && !added.sides.empty()) {
      ids->push_back(added.label(node));
      continue;
    }
    ids->push_back(added.text(node), added.kinds[node]);
    if (!added.sides.empty()) ids->sides.push_back(added.sides[node]);
  }
  const std::size_t dim = old.vectors.cols();
  Matrix vectors(ids->size(), dim);
  copy_columns(old.vectors, vectors, 0, threads);

  const detail::Spread spread(old.vectors);
  const Matrix settled = detail::settle(frontier, old.vectors, spread, threads, progress);
  const std::vector<float> origin(dim);
  for_rows(threads, frontier.new_nodes.size(), [&](std::size_t row) {
    if (frontier.arcs.degree(row) == 0) return;
    const float length = detail::distance(settled[row].first(dim), origin);
    const float scale = length > 0 ? settled[row][dim] / length : 0;
    for (std::size_t i = 0; i < dim; ++i)
      vectors[old.vectors.rows() + row][i] = spread.centre[i] + scale * settled[row][i];
  });
  return {std::move(ids), std::move(vectors), old.options, old.history};
}

}  // namespace netemb
