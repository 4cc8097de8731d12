// A graph with the direction of its arcs forgotten.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "netemb/graph/graph.hpp"

namespace netemb {

inline Adjacency reversed(const Adjacency& graph) {
  Adjacency result{std::vector<std::uint64_t>(graph.offsets.size()),
                   std::vector<NodeId>(graph.num_arcs()), std::vector<float>(graph.weights.size())};
  for (const NodeId target : graph.targets) ++result.offsets[target];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  for (std::size_t node = graph.num_nodes(); node-- > 0;) {
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      const std::uint64_t place = --result.offsets[graph.targets[arc]];
      result.targets[place] = node;
      if (graph.weighted()) result.weights[place] = graph.weights[arc];
    }
  }
  return result;
}

// Joins two nodes if an arc runs either way, with the greater weight if both do.
inline Adjacency undirected(const Adjacency& graph) {
  const Adjacency back = reversed(graph);
  Adjacency result;
  for (std::size_t node = 0; node < graph.num_nodes(); ++node) {
    std::uint64_t out = graph.offsets[node];
    std::uint64_t in = back.offsets[node];
    while (out < graph.offsets[node + 1] || in < back.offsets[node + 1]) {
      const NodeId ahead = out < graph.offsets[node + 1] ? graph.targets[out] : kMaxNodes;
      const NodeId behind = in < back.offsets[node + 1] ? back.targets[in] : kMaxNodes;
      const float forward = ahead <= behind ? graph.weight(out++) : 0;
      const float backward = behind <= ahead ? back.weight(in++) : 0;
      result.targets.push_back(std::min(ahead, behind));
      if (graph.weighted()) result.weights.push_back(std::max(forward, backward));
    }
    result.offsets.push_back(result.targets.size());
  }
  return result;
}

}  // namespace netemb
