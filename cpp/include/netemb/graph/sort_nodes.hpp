// Sorts a row's targets without data-dependent branches, on which std::sort spends most of its
// time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "netemb/graph/ids.hpp"

namespace netemb {

// Every node must be below `num_nodes`. `scratch` grows to the longest row.
inline void sort_nodes(std::span<NodeId> nodes, std::size_t num_nodes,
                       std::vector<NodeId>& scratch) {
  constexpr std::size_t kShortRow = 40;
  if (std::ranges::is_sorted(nodes)) return;
  if (nodes.size() <= kShortRow) {
    // Insertion, by carrying the smaller of each pair all the way down.
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      NodeId carried = nodes[i];
      for (std::size_t j = i; j > 0; --j) {
        const NodeId left = nodes[j - 1];
        nodes[j] = left > carried ? left : carried;
        carried = left > carried ? carried : left;
      }
      nodes[0] = carried;
    }
    return;
  }
  // Radix sort, a byte at a time.
  if (scratch.size() < nodes.size()) scratch.resize(nodes.size());
  std::span<NodeId> from = nodes;
  std::span<NodeId> to(scratch.data(), nodes.size());
  for (int shift = 0; (num_nodes - 1) >> shift != 0; shift += 8) {
    std::array<std::size_t, 256> next{};
    for (const NodeId node : from) ++next[node >> shift & 255];
    std::size_t total = 0;
    for (std::size_t& start : next) total += std::exchange(start, total);
    for (const NodeId node : from) to[next[node >> shift & 255]++] = node;
    std::swap(from, to);
  }
  if (from.data() != nodes.data()) std::ranges::copy(from, nodes.begin());
}

}  // namespace netemb
