// Named sets of one graph's nodes, and the subgraphs that they induce.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graph/id_index.hpp"

namespace netemb {

struct NodeSets {
  // The set owners[i] holds the node members[i]. A repeat counts once.
  NodeSets(std::shared_ptr<const Ids> names, std::span<const std::uint32_t> owners,
           std::span<const NodeId> members)
      : ids(std::move(names)), offsets(ids->size() + 1) {
    std::vector<std::uint64_t> pairs(owners.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      pairs[i] = std::uint64_t{owners[i]} << 32 | members[i];
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    for (const std::uint64_t pair : pairs) {
      ++offsets[(pair >> 32) + 1];
      nodes.push_back(static_cast<NodeId>(pair));
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  std::size_t size() const { return ids->size(); }

  // In rising order.
  std::span<const NodeId> operator[](std::size_t set) const {
    return {nodes.data() + offsets[set], offsets[set + 1] - offsets[set]};
  }

  std::shared_ptr<const Ids> ids;
  std::vector<std::uint64_t> offsets;
  std::vector<NodeId> nodes;
};

// Each set with the edges among its nodes.
inline Collection induced_subgraphs(const Adjacency& graph, const NodeSets& sets, int threads,
                                    Progress& progress) {
  check_node_count(sets.nodes.size());
  std::vector<std::uint32_t> owners;
  std::vector<NodeId> places(graph.num_nodes());  // one past a node's place in its latest set
  EdgeList edges;
  progress.begin({"inducing", "sets", sets.size()});
  for (std::size_t set = 0; set < sets.size(); ++set) {
    progress.update(set);
    for (const NodeId node : sets[set]) {
      owners.push_back(set);
      places[node] = owners.size();
    }
    for (const NodeId node : sets[set]) {
      // Whichever list is shorter is run through, so that a hub does not slow every set it is in.
      const auto neighbours = graph.neighbours(node);
      const bool is_hub = neighbours.size() > 16 * sets[set].size();
      for (const NodeId other : is_hub ? sets[set] : neighbours) {
        if (is_hub ? std::ranges::binary_search(neighbours, other)
                   : places[other] > sets.offsets[set]) {
          edges.add({places[node] - 1, places[other] - 1});
        }
      }
    }
  }
  Collection graphs;
  graphs.ids = sets.ids;
  assemble_collection(graphs, owners, std::move(edges), progress, threads);
  return graphs;
}

}  // namespace netemb
