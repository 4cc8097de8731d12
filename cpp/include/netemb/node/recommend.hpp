// Links to recommend: a node's nearest neighbours among those it has no edge to.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/matching.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/similar.hpp"

namespace netemb {

// As most_similar, without the targets of the node's arcs in `known`. In a bipartite model the
// candidates are on the other side.
inline std::vector<std::vector<Neighbour>> recommend(const Embedding& embedding, const Graph& known,
                                                     std::span<const NodeId> rows, std::size_t k,
                                                     int threads, Progress& progress) {
  const MatchedRows matched = match_rows(*known.ids, *embedding.ids);
  MatchedRows in_graph(embedding.ids->size());
  std::vector<std::uint8_t> sides = embedding.ids->sides;
  if (!known.ids->sides.empty()) sides.resize(in_graph.size());
  bool any = false;
  for (NodeId node = 0; node < matched.size(); ++node) {
    const std::optional<NodeId> row = matched[node];
    if (!row) continue;
    in_graph[*row] = node;
    if (!known.ids->sides.empty()) sides[*row] = known.ids->sides[node];
    any = true;
  }
  if (!any) throw InputError("the known edges have none of the model's ids");
  return most_similar(embedding.vectors, rows, k, threads, progress, [&](NodeId query, NodeId row) {
    if (!sides.empty() && sides[query] == sides[row]) return false;
    const std::optional<NodeId> from = in_graph[query];
    const std::optional<NodeId> to = in_graph[row];
    return !from || !to || !std::ranges::binary_search(known.neighbours(*from), *to);
  });
}

}  // namespace netemb
