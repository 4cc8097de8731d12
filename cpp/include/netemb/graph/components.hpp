// Connected components.
#pragma once

#include <cstddef>
#include <vector>

#include "netemb/graph/graph.hpp"

namespace netemb {

// The nodes of each component of the undirected `graph` that has more than `least`.
inline std::vector<std::vector<NodeId>> components_over(const Adjacency& graph, std::size_t least) {
  std::vector<std::vector<NodeId>> components;
  std::vector<bool> seen(graph.num_nodes());
  std::vector<NodeId> members;
  for (NodeId root = 0; root < graph.num_nodes(); ++root) {
    if (seen[root]) continue;
    seen[root] = true;
    members.assign(1, root);
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const NodeId neighbour : graph.neighbours(members[next])) {
        if (seen[neighbour]) continue;
        seen[neighbour] = true;
        members.push_back(neighbour);
      }
    }
    if (members.size() > least) components.push_back(members);
  }
  return components;
}

}  // namespace netemb
