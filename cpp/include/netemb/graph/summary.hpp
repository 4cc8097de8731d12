// One line that tells the user what graph their input gave.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/graph.hpp"

namespace netemb {

// "1 node", "2 nodes"
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

// Nodes that no arc leaves or enters.
inline std::size_t count_isolated(const Graph& graph) {
  std::vector<bool> entered(graph.num_nodes());
  if (graph.directed) {
    for (const NodeId target : graph.targets) entered[target] = true;
  }
  std::size_t isolated = 0;
  for (std::size_t node = 0; node < graph.num_nodes(); ++node) {
    if (graph.degree(node) == 0 && !entered[node]) ++isolated;
  }
  return isolated;
}

inline std::string summary(const Graph& graph) {
  std::string line = counted(graph.num_nodes(), "node");
  if (const auto& sides = graph.ids->sides; !sides.empty()) {
    line += concat(" (bipartite, ", std::ranges::count(sides, 0), " + ",
                   std::ranges::count(sides, 1), ")");
  }
  line += concat(", ", counted(graph.num_edges, "edge"), graph.weighted() ? ", " : ", un",
                 "weighted", graph.directed ? ", " : ", un", "directed, ", graph.merged_edges,
                 " merged, ", count_isolated(graph), " isolated");
  if (graph.zero_edges > 0) line += concat(", ", graph.zero_edges, " of weight zero left out");
  return graph.notes.empty() ? line : concat(line, "; ", graph.notes);
}

}  // namespace netemb
