// The distribution of a graph's anonymous walks. A walk starts at any node that has a neighbour and
// steps to any neighbour, all equally likely.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "netemb/graph/graph.hpp"
#include "netemb/sampling/anonymous_patterns.hpp"
#include "netemb/sampling/anonymous_sampler.hpp"

namespace netemb {

// One thread's worker. Keeps a reference to the patterns.
class AnonymousWalker {
 public:
  // `samples` and `seed` are for `sample`.
  AnonymousWalker(const AnonymousPatterns& patterns, std::uint64_t samples, std::uint64_t seed)
      : patterns_(patterns), sampler_(patterns, samples, seed) {}

  // Takes the graph on the nodes [begin, end) of `whole`, without its self-loops.
  void load(const Adjacency& whole, std::size_t begin, std::size_t end) {
    graph_.offsets.resize(1);
    graph_.targets.clear();
    starts_.clear();
    for (std::size_t node = begin; node < end; ++node) {
      for (const NodeId target : whole.neighbours(node)) {
        if (target != node) graph_.targets.push_back(target - begin);
      }
      if (graph_.num_arcs() > graph_.offsets.back()) starts_.push_back(node - begin);
      graph_.offsets.push_back(graph_.num_arcs());
    }
  }

  // The walks that `enumerate` would visit.
  double count_walks() {
    walks_.assign(graph_.num_nodes(), 1);
    longer_walks_.resize(walks_.size());
    for (std::size_t length = 1; length < patterns_.length(); ++length) {
      for (std::size_t node = 0; node < walks_.size(); ++node) {
        double sum = 0;
        for (const NodeId target : graph_.neighbours(node)) sum += walks_[target];
        longer_walks_[node] = sum;
      }
      walks_.swap(longer_walks_);
    }
    return std::accumulate(walks_.begin(), walks_.end(), 0.0);
  }

  // Chances are added in fixed point, where order does not matter, so renaming the nodes changes
  // no bit. Here and in `sample`, a graph without edges gives zeros.
  void enumerate(std::span<float> shares) {
    constexpr double kOne = 0x1p62;
    tallies_.assign(patterns_.size(), 0);
    symbols_.assign(graph_.num_nodes(), kUnvisited);
    for (const NodeId start : starts_) {
      symbols_[start] = 0;
      extend(start, 1, 0, 1, kOne / starts_.size());
      symbols_[start] = kUnvisited;
    }
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = tallies_[i] / kOne;
  }

  void sample(std::span<float> shares) {
    if (starts_.empty()) {
      std::ranges::fill(shares, 0.0F);
    } else {
      sampler_.sample(graph_, starts_, shares);
    }
  }

 private:
  static constexpr std::int32_t kUnvisited = AnonymousPatterns::kLongest;

  // Visits every walk that continues one of `known` nodes, `distinct` of them different, which
  // ends at `node`.
  void extend(NodeId node, std::size_t known, std::uint32_t prefix, std::int32_t distinct,
              double chance) {
    const std::uint32_t first = patterns_.first_children(known)[prefix];
    const std::int32_t last = symbols_[node];
    const bool ends_next = known + 2 == patterns_.length();
    const double each = chance / static_cast<std::int64_t>(graph_.degree(node));
    if (known + 1 == patterns_.length()) return finish(node, first, distinct, chance);
    for (const NodeId next : graph_.neighbours(node)) {
      const std::int32_t before = symbols_[next];
      const std::int32_t symbol = symbols_[next] = std::min(before, distinct);
      const std::uint32_t longer = first + AnonymousPatterns::rank(symbol, last);
      const std::int32_t now = std::max(distinct, symbol + 1);
      if (ends_next) {
        finish(next, patterns_.first_children(known + 1)[longer], now, each);
      } else {
        extend(next, known + 1, longer, now, each);
      }
      symbols_[next] = before;
    }
  }

  // The last step, to the patterns from `first` on.
  void finish(NodeId node, std::uint32_t first, std::int32_t distinct, double chance) {
    const auto neighbours = graph_.neighbours(node);
    const auto each = static_cast<std::int64_t>(chance / std::ssize(neighbours));
    const std::int32_t last = symbols_[node];
    for (const NodeId next : neighbours)
      tallies_[first + AnonymousPatterns::rank(std::min(symbols_[next], distinct), last)] += each;
  }

  const AnonymousPatterns& patterns_;
  AnonymousSampler sampler_;
  Adjacency graph_;
  std::vector<NodeId> starts_;
  std::vector<std::int32_t> symbols_;  // of the nodes in the walk so far
  std::vector<std::int64_t> tallies_;  // by pattern
  std::vector<double> walks_;          // from each node
  std::vector<double> longer_walks_;
};

}  // namespace netemb
