// Walks whose nodes follow a cycle of types, as in metapath2vec (Dong, Chawla and Swami, 2017).
//
// They are ordinary walks on a larger graph, which has a state for each node at each place of a
// metapath that its type fits. Walks start from every state.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/labels.hpp"
#include "netemb/graph/matching.hpp"
#include "netemb/sampling/counting.hpp"
#include "netemb/sampling/walks.hpp"

namespace netemb {

class Metapaths {
 public:
  // Each of `paths` names its types in order. The first follows the last, and may be repeated
  // there.
  Metapaths(const Graph& graph, const NodeLabels& types,
            const std::vector<std::vector<std::string>>& paths) {
    const std::vector<std::vector<NodeId>> members = nodes_by_type(*graph.ids, types);
    const IdIndex names(types.names);
    states.directed = true;
    for (std::vector<std::string> path : paths) {
      if (path.size() < 2) throw InputError("a metapath needs two types or more, as in a,b,a");
      if (path.front() == path.back()) path.pop_back();
      std::vector<const std::vector<NodeId>*> places;
      for (const std::string& name : path) {
        const auto type = names.find(name);
        if (!type || members[*type].empty())
          throw InputError("the metapath has the type '", name, "', and no node does");
        places.push_back(&members[*type]);
      }
      const std::size_t start = nodes.size();
      for (std::size_t i = 0; i < path.size(); ++i) {
        const std::size_t next = (i + 1) % path.size();
        const std::size_t next_state = next == 0 ? start : nodes.size() + places[i]->size();
        if (!add_place(graph, *places[i], *places[next], next_state)) {
          throw InputError("the metapath steps from '", path[i], "' to '", path[next],
                           "', and no edge does");
        }
      }
    }
  }

  Graph states;
  std::vector<NodeId> nodes;  // of each state

 private:
  // Each list is sorted.
  static std::vector<std::vector<NodeId>> nodes_by_type(const Ids& ids, const NodeLabels& types) {
    const MatchedRows listed = match_text(ids, types.nodes);
    MatchedRows in_graph(types.nodes.size());
    for (NodeId node = 0; node < ids.size(); ++node) {
      const std::optional<NodeId> row = listed[node];
      if (!row) throw InputError("node_types has no type for the node '", ids.label(node), "'");
      in_graph[*row] = node;
    }
    std::vector<std::vector<NodeId>> members(types.names.size());
    for (std::size_t i = 0; i < types.node.size(); ++i) {
      if (const auto node = in_graph[types.node[i]]) members[types.name[i]].push_back(*node);
    }
    for (std::vector<NodeId>& some : members) {
      std::ranges::sort(some);
      some.erase(std::unique(some.begin(), some.end()), some.end());
    }
    return members;
  }

  // Adds a state for each of `from`, with arcs to those of `to`, which begin at `first_target`.
  bool add_place(const Graph& graph, const std::vector<NodeId>& from, const std::vector<NodeId>& to,
                 std::size_t first_target) {
    check_node_count(nodes.size() + from.size());
    MatchedRows targets(graph.num_nodes());
    for (std::size_t i = 0; i < to.size(); ++i) targets[to[i]] = first_target + i;
    const std::uint64_t before = states.num_arcs();
    for (const NodeId node : from) {
      for (auto arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
        const std::optional<NodeId> target = targets[graph.targets[arc]];
        if (!target) continue;
        states.targets.push_back(*target);
        if (graph.weighted()) states.weights.push_back(graph.weights[arc]);
      }
      states.offsets.push_back(states.targets.size());
      nodes.push_back(node);
    }
    return states.num_arcs() > before;
  }
};

class MetapathSampler final : public Sampler {
 public:
  MetapathSampler(std::shared_ptr<const Metapaths> paths, std::size_t nodes, const WalkShape& shape,
                  std::uint64_t seed, int threads)
      : paths_(std::move(paths)),
        nodes_(nodes),
        walk_length_(shape.walk_length),
        walks_(paths_->states, shape, seed, threads) {}

  std::uint64_t size() const override { return walks_.size(); }
  Window window() const override { return walks_.window(); }

  void sample(std::uint64_t epoch, std::uint64_t begin, std::uint64_t end,
              Sequences& out) const override {
    walks_.sample(epoch, begin, end, out);
    for (NodeId& node : out.nodes) node = paths_->nodes[node];
  }

  Frequencies frequencies(int threads, Progress& progress) const override {
    return count_walks(*this, nodes_, walk_length_, threads, progress);
  }

 private:
  std::shared_ptr<const Metapaths> paths_;
  std::size_t nodes_;
  std::size_t walk_length_;
  WalkSampler walks_;
};

// Along `paths` unless that is null.
inline std::unique_ptr<Sampler> make_walks(const Graph& graph,
                                           const std::shared_ptr<const Metapaths>& paths,
                                           const WalkShape& shape, std::uint64_t seed,
                                           int threads) {
  if (!paths) return std::make_unique<WalkSampler>(graph, shape, seed, threads);
  return std::make_unique<MetapathSampler>(paths, graph.num_nodes(), shape, seed, threads);
}

}  // namespace netemb
