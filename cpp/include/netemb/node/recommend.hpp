// Links to recommend: a node's nearest neighbours among those it has no edge to.
//
//   const UnknownLinks unknown(*embedding.ids, graph);
//   most_similar(embedding.vectors, rows, k, threads, progress, std::cref(unknown));
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/matching.hpp"

namespace netemb {

// Whether the graph lacks the arc between two rows of a model, and could have it: in a bipartite
// graph, arcs join the two sides. Keeps a reference to the graph.
class UnknownLinks {
 public:
  UnknownLinks(const Ids& model, const Graph& known)
      : known_(known), in_graph_(model.size()), sides_(model.sides) {
    const Ids& ids = *known.ids;
    const MatchedRows matched = match_some_rows(ids, model, "the known edges");
    if (!ids.sides.empty()) sides_.resize(model.size());
    for (NodeId node = 0; node < matched.size(); ++node) {
      const std::optional<NodeId> row = matched[node];
      if (!row) continue;
      in_graph_[*row] = node;
      if (!ids.sides.empty()) sides_[*row] = ids.sides[node];
    }
  }

  bool operator()(NodeId source, NodeId target) const {
    if (!sides_.empty() && sides_[source] == sides_[target]) return false;
    const std::optional<NodeId> from = in_graph_[source];
    const std::optional<NodeId> to = in_graph_[target];
    return !from || !to || !std::ranges::binary_search(known_.neighbours(*from), *to);
  }

 private:
  const Graph& known_;
  MatchedRows in_graph_;
  std::vector<std::uint8_t> sides_;
};

}  // namespace netemb
