// What graph.hpp promises of every Graph.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "netemb/graph/graph.hpp"

namespace netemb::testing {

inline bool is_well_formed(const Graph& graph) {
  if (graph.num_nodes() != graph.ids->size() || graph.offsets.back() != graph.num_arcs())
    return false;
  std::uint64_t edges = 0;
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    const auto row = graph.neighbours(node);
    if (std::ranges::adjacent_find(row, std::greater_equal()) != row.end()) return false;
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      const NodeId target = graph.targets[arc];
      const float weight = graph.weight(arc);
      if (target >= graph.num_nodes() || !std::isfinite(weight) || weight <= 0) return false;
      edges += graph.directed || node <= target ? 1 : 0;
      if (graph.directed) continue;
      const auto back = graph.neighbours(target);
      const auto found = std::ranges::lower_bound(back, node);
      if (found == back.end() || *found != node) return false;
      if (graph.weight(graph.offsets[target] + (found - back.begin())) != weight) return false;
    }
  }
  return edges == graph.num_edges;
}

}  // namespace netemb::testing
