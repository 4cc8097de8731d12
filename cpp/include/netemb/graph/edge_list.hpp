// Edges between rows, as the input listed them: 8 bytes each, and 4 more with weights. They are
// kept in blocks, so the list grows without copying and is freed as it is consumed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/graph/pages.hpp"

namespace netemb {

// What the input says of an edge. An undirected edge in a directed graph becomes two arcs.
enum class Direction : std::uint8_t { kUnstated, kDirected, kUndirected };

inline constexpr std::string_view kIgnoreWeights = "set weighted=False to ignore weights";

// A weight as it is stored. One too small for a float is raised, so that its edge is not lost.
inline float checked_weight(double weight) {
  using Limits = std::numeric_limits<float>;
  if (!(weight >= 0 && weight <= Limits::max())) {
    throw InputError("the weight ", weight, " is ",
                     weight < 0 ? "negative" : "not a finite 32-bit number", "; ", kIgnoreWeights);
  }
  return weight == 0 ? 0.0F : std::max(static_cast<float>(weight), Limits::min());
}

struct Edge {
  NodeId source;
  NodeId target;
};

struct EdgeBlock {
  std::vector<Edge> edges;
  std::vector<float> weights;  // up to the last edge that was given one
  std::vector<bool> two_way;   // up to the last edge that was declared undirected

  float weight(std::size_t i) const { return i < weights.size() ? weights[i] : 1.0F; }
  bool is_two_way(std::size_t i) const { return i < two_way.size() && two_way[i]; }
};

struct EdgeList {
  std::vector<EdgeBlock> blocks;
  std::uint64_t size = 0;
  bool weighted = false;  // some edge came with a weight; the others then weigh 1
  bool directed = false;  // some edge was declared directed

  // The weight must come from checked_weight.
  void add(Edge edge, const std::optional<float>& weight = {},
           Direction direction = Direction::kUnstated) {
    if (blocks.empty() || blocks.back().edges.size() == blocks.back().edges.capacity()) {
      reserve_huge(blocks.emplace_back().edges, std::clamp<std::uint64_t>(size, 1 << 12, 1 << 22));
    }
    EdgeBlock& block = blocks.back();
    if (weight) {
      if (block.weights.empty()) reserve_huge(block.weights, block.edges.capacity());
      block.weights.resize(block.edges.size(), 1.0F);
      block.weights.push_back(*weight);
      weighted = true;
    }
    if (direction == Direction::kUndirected) {
      block.two_way.resize(block.edges.size());
      block.two_way.push_back(true);
    }
    directed |= direction == Direction::kDirected;
    block.edges.push_back(edge);
    ++size;
  }
};

}  // namespace netemb
