// Growing an embedding by new nodes, while its own rows stay as they are.
#pragma once

#include <cstddef>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "netemb/graph/graph.hpp"
#include "netemb/graph/matching.hpp"
#include "netemb/graph/undirected.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/placement.hpp"

namespace netemb {

// A copy of `old` with a row for each node of `edges` that it lacks. Direction plays no part, nor
// do edges between old nodes. A new node without edges gets the zero vector. Edges that name no
// old node at all are refused, since their ids are most likely in another form.
inline Embedding extend(const Embedding& old, const Graph& edges, int threads, Progress& progress) {
  const Ids& added = *edges.ids;
  if (added.sides.empty() && !old.ids->sides.empty())
    throw InputError("the model is bipartite, so the new edges must be; set bipartite=True");
  const Adjacency both_ways = edges.directed ? undirected(edges) : Adjacency();
  const Adjacency& graph = edges.directed ? both_ways : edges;
  std::vector<NodeId> rows(old.vectors.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const Placement placement(graph, match_some_rows(added, *old.ids, "the new edges"),
                            {old.vectors, rows, old.degrees});

  auto ids = std::make_shared<Ids>(*old.ids);
  std::vector<std::uint32_t> degrees = old.degrees;
  for (const NodeId node : placement.new_nodes()) {
    if (!degrees.empty()) degrees.push_back(graph.degree(node));
    if (ids->sides.empty() && !added.sides.empty()) {
      ids->push_back(added.label(node));
      continue;
    }
    ids->push_back(added.text(node), added.kinds[node]);
    if (!added.sides.empty()) ids->sides.push_back(added.sides[node]);
  }
  Matrix vectors(ids->size(), old.vectors.cols());
  copy_columns(old.vectors, vectors, 0, threads);
  placement.write([&](std::size_t i) { return vectors.row(rows.size() + i); }, threads, progress);
  return {std::move(ids), std::move(vectors), old.options, old.history, std::move(degrees)};
}

}  // namespace netemb
