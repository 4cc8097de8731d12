// Connected components of an undirected graph.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "netemb/graph/graph.hpp"

namespace netemb {

// Calls visit(members) for each component that has an edge.
template <class Visit>
void for_components(const Adjacency& graph, const Visit& visit) {
  std::vector<bool> seen(graph.num_nodes());
  std::vector<NodeId> members;
  for (NodeId root = 0; root < graph.num_nodes(); ++root) {
    if (seen[root] || graph.degree(root) == 0) continue;
    seen[root] = true;
    members.assign(1, root);
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const NodeId neighbour : graph.neighbours(members[next])) {
        if (seen[neighbour]) continue;
        seen[neighbour] = true;
        members.push_back(neighbour);
      }
    }
    visit(std::span<const NodeId>(members));
  }
}

// One over the chance that a walk steps straight back, in the largest component. Without weights,
// that is its mean degree. Nodes count by their edges, so that one huge weight cannot decide it.
inline double effective_degree(const Adjacency& graph) {
  std::size_t largest = 0;
  double degree = 1;
  for_components(graph, [&](std::span<const NodeId> members) {
    if (members.size() <= largest) return;
    largest = members.size();
    double arcs = 0;
    double returns = 0;
    for (const NodeId node : members) {
      double strength = 0;
      double squares = 0;
      for (auto arc = graph.offsets[node]; graph.weighted() && arc < graph.offsets[node + 1];
           ++arc) {
        const double weight = graph.weights[arc];
        strength += weight;
        squares += weight * weight;
      }
      arcs += graph.degree(node);
      returns += graph.weighted() ? graph.degree(node) * squares / (strength * strength) : 1;
    }
    degree = arcs / returns;
  });
  return degree;
}

}  // namespace netemb
