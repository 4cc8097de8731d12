// PinSAGE's neighbourhoods (Ying et al., 2018): the items that short walks from an item visit most.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/random.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/sparse_matrix.hpp"
#include "netemb/sampling/neighbours.hpp"

namespace netemb {

struct VisitShape {
  std::size_t walks;  // from each item
  std::size_t steps;  // in each walk
  std::size_t kept;   // items in a neighbourhood
};

// Row i holds the other items most visited from items[i], as positions in `items`, the most visited
// first. Its values are their shares of those visits. Walks go by edge weight.
inline SparseMatrix most_visited(const Adjacency& graph, std::span<const NodeId> items,
                                 const VisitShape& shape, std::uint64_t seed, int threads,
                                 Progress& progress) {
  constexpr NodeId kNoItem = ~NodeId{0};
  std::vector<NodeId> positions(graph.num_nodes(), kNoItem);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i] >= positions.size()) throw InputError("the graph has no row ", items[i]);
    positions[items[i]] = i;
  }
  require_memory(16.0 * items.size() * std::min(shape.kept, items.size()),
                 "keeping the neighbourhoods", "lower fanout");
  const NeighbourSampler neighbours(graph, threads);
  using Count = std::pair<std::uint32_t, NodeId>;  // visits, item
  std::vector<std::vector<Count>> found(items.size());
  std::vector<std::vector<std::uint32_t>> tallies(threads);
  progress.begin({"walking", "items", items.size()});
  parallel_chunks(threads, items.size(), 64, [&](std::size_t begin, std::size_t end, int thread) {
    auto& tally = tallies[thread];
    tally.resize(items.size());
    std::vector<NodeId> walkers;  // they advance side by side, so that their cache misses overlap
    std::vector<Count> counts;
    for (std::size_t i = begin; i < end; ++i) {
      Random random(subseed(seed, Stream::kWalk, i));
      walkers.assign(shape.walks, items[i]);
      counts.clear();
      for (std::size_t step = 0; step < shape.steps; ++step) {
        std::erase_if(walkers, [&](NodeId node) { return graph.degree(node) == 0; });
        for (NodeId& node : walkers) node = neighbours.draw(node, random);
        for (const NodeId node : walkers) {
          const NodeId item = positions[node];
          if (item != kNoItem && item != i && tally[item]++ == 0) counts.emplace_back(0, item);
        }
      }
      for (auto& [visits, item] : counts) visits = std::exchange(tally[item], 0);
      // Ties go to the item that was reached first.
      std::ranges::stable_sort(counts, std::ranges::greater(), &Count::first);
      found[i].assign(counts.begin(), counts.begin() + std::min(shape.kept, counts.size()));
    }
    progress.update(end);
  });

  SparseMatrix result;
  result.width = items.size();
  for (const auto& counts : found) {
    double total = 0;
    for (const auto& [visits, item] : counts) total += visits;
    for (const auto& [visits, item] : counts) {
      result.columns.push_back(item);
      result.values.push_back(visits / total);
    }
    result.offsets.push_back(result.entries());
  }
  return result;
}

}  // namespace netemb
