// One exact step of a node2vec walk (Grover and Leskovec, 2016), with no table per edge.
//
// At `here`, come from `last`, an arc's weight is divided by p if it returns to `last`, kept if its
// target is also a neighbour of `last`, and divided by q otherwise. The return arc has a share of
// its own, so p never causes a rejection. Other arcs are proposed by weight and accepted at least
// once in max(q, 1/q) tries. After as many rejections as `here` has arcs, a scan of them all
// settles the step, which bounds its expected cost by O(min(degree, max(q, 1/q)) log degree).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/sampling/neighbours.hpp"

namespace netemb {

class Node2vecStep {
 public:
  Node2vecStep(const Graph& graph, const NeighbourSampler& neighbours, double p, double q)
      : graph_(graph),
        neighbours_(neighbours),
        back_(std::min(1.0, q) / p),
        near_(std::min(1.0, q)),
        far_(std::min(1.0, 1 / q)) {
    if (q == 1) return;
    filter_.resize(graph.num_arcs() / 4 + 1);
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      for (const NodeId target : graph.neighbours(node)) {
        const Probe probe = locate(node, target);
        filter_[probe.word] |= probe.bits;
      }
    }
  }

  // `here` must have an arc.
  NodeId draw(NodeId last, NodeId here, Random& random) const {
    const double return_weight = graph_.directed || graph_.weighted() ? weight(here, last) : 1.0;
    const double back = return_weight * back_;
    const double total = back + neighbours_.strength_without(here, last, return_weight);
    if (total == back) return last;
    for (std::size_t tries = graph_.degree(here); tries > 0; --tries) {
      if (random.uniform() * total < back) return last;
      const NodeId next = neighbours_.draw_without(here, last, random);
      const double height = random.uniform();
      if (height < std::min(near_, far_) || height < bias(last, next)) return next;
    }
    return scan(last, here, random);
  }

 private:
  struct Probe {
    std::size_t word;
    std::uint32_t bits;
  };

  // A Bloom filter of a byte per arc spares most searches for an arc that is not there. A node's
  // arcs hash into its own stretch of the filter, which the tries of one step then share.
  Probe locate(NodeId node, NodeId target) const {
    const std::uint64_t hash = (target + std::uint64_t{1}) * kGoldenRatio;
    const std::uint64_t arc = graph_.offsets[node] + ((hash >> 32) * graph_.degree(node) >> 32);
    return {arc / 4, (1U << (hash >> 27 & 31)) | (1U << (hash >> 22 & 31))};
  }

  // Of the arc from `node`, which has arcs, to `target`; 0 if there is none.
  double weight(NodeId node, NodeId target) const {
    std::uint64_t arc = graph_.offsets[node];
    for (std::size_t left = graph_.degree(node); left > 1; left -= left / 2) {
      arc += graph_.targets[arc + left / 2] <= target ? left / 2 : 0;
    }
    return graph_.targets[arc] == target ? graph_.weight(arc) : 0;
  }

  double bias(NodeId last, NodeId next) const {
    if (filter_.empty()) return 1;
    const Probe probe = locate(last, next);
    return (filter_[probe.word] & probe.bits) == probe.bits && weight(last, next) > 0 ? near_
                                                                                      : far_;
  }

  NodeId scan(NodeId last, NodeId here, Random& random) const {
    double total = 0;
    NodeId chosen = last;
    for (std::uint64_t arc = graph_.offsets[here]; arc < graph_.offsets[here + 1]; ++arc) {
      const NodeId next = graph_.targets[arc];
      const double share = graph_.weight(arc) * (next == last ? back_ : bias(last, next));
      total += share;
      if (random.uniform() * total < share) chosen = next;
    }
    return chosen;
  }

  const Graph& graph_;
  const NeighbourSampler& neighbours_;
  double back_;  // 1/p, 1 and 1/q, scaled so that the greater of the last two is 1
  double near_;
  double far_;
  std::vector<std::uint32_t> filter_;
};

}  // namespace netemb
