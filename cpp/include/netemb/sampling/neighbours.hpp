// Draws a neighbour in proportion to edge weight, in constant time and 8 bytes per weighted arc.
//
// Each node's heaviest arc is kept out of its alias table. Any other arc carries at most half the
// node's weight, so a draw that must avoid one given neighbour takes two tries on average however
// lopsided the weights are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/sampling/alias.hpp"

namespace netemb {

class NeighbourSampler {
 public:
  NeighbourSampler(const Adjacency& graph, int threads) : graph_(graph) {
    if (!graph.weighted()) return;
    cells_.resize(graph.num_arcs());
    splits_.resize(graph.num_nodes());
    parallel_chunks(threads, graph.num_nodes(), 1024, [&](std::size_t begin, std::size_t end, int) {
      std::vector<double> weights;
      std::vector<std::uint32_t> scratch;
      for (std::size_t node = begin; node < end; ++node) {
        if (graph.degree(node) == 0) continue;
        const std::uint64_t first = graph.offsets[node];
        weights.assign(graph.weights.begin() + first,
                       graph.weights.begin() + graph.offsets[node + 1]);
        const auto heaviest = std::max_element(weights.begin(), weights.end());
        Split& split = splits_[node];
        split.heaviest = graph.targets[first + (heaviest - weights.begin())];
        split.heaviest_weight = static_cast<float>(std::exchange(*heaviest, 0));
        split.rest = std::accumulate(weights.begin(), weights.end(), 0.0);
        if (split.rest > 0) build_alias(weights, {&cells_[first], weights.size()}, scratch);
      }
    });
  }

  // The total weight of the arcs out of `node`.
  double strength(NodeId node) const {
    return graph_.weighted() ? splits_[node].rest + splits_[node].heaviest_weight
                             : static_cast<double>(graph_.degree(node));
  }

  // The same without the arc to `excluded`, which weighs `weight` (0 if there is none).
  double strength_without(NodeId node, NodeId excluded, double weight) const {
    return is_heaviest(node, excluded) ? splits_[node].rest : strength(node) - weight;
  }

  // `node` must have an arc.
  NodeId draw(NodeId node, Random& random) const {
    if (!graph_.weighted()) {
      return graph_.targets[graph_.offsets[node] + random.below(graph_.degree(node))];
    }
    const Split& split = splits_[node];
    return random.uniform() * strength(node) < split.rest ? draw_rest(node, random)
                                                          : split.heaviest;
  }

  // Fetches what `draw` would read with this state of `random`.
  [[gnu::always_inline]] void prefetch(NodeId node, Random random) const {
    if (graph_.weighted()) random.bits();
    const std::uint64_t arc = graph_.offsets[node] + random.below(graph_.degree(node));
    __builtin_prefetch(graph_.targets.data() + arc);
    if (graph_.weighted()) {
      __builtin_prefetch(cells_.data() + arc);
      __builtin_prefetch(&splits_[node]);
    }
  }

  // `node` must have an arc to another node than `excluded`.
  NodeId draw_without(NodeId node, NodeId excluded, Random& random) const {
    if (is_heaviest(node, excluded)) return draw_rest(node, random);
    NodeId drawn = 0;
    do {
      drawn = draw(node, random);
    } while (drawn == excluded);
    return drawn;
  }

 private:
  struct Split {
    double rest;
    float heaviest_weight;
    NodeId heaviest;
  };

  bool is_heaviest(NodeId node, NodeId neighbour) const {
    return graph_.weighted() && splits_[node].heaviest == neighbour;
  }

  NodeId draw_rest(NodeId node, Random& random) const {
    const std::uint64_t first = graph_.offsets[node];
    return graph_.targets[first + draw_alias({&cells_[first], graph_.degree(node)}, random)];
  }

  const Adjacency& graph_;
  std::vector<AliasCell> cells_;
  std::vector<Split> splits_;
};

}  // namespace netemb
