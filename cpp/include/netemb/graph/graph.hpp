// A graph in compressed sparse rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "netemb/graph/ids.hpp"

namespace netemb {

// Each row's targets are sorted and distinct. An undirected edge is stored as two arcs and a
// self-loop as one. Weights are finite and positive: an edge of weight zero has no arc.
struct Adjacency {
  std::vector<std::uint64_t> offsets{0};
  std::vector<NodeId> targets;
  std::vector<float> weights;  // one per arc, or empty if all are 1

  std::size_t num_nodes() const { return offsets.size() - 1; }
  std::uint64_t num_arcs() const { return targets.size(); }
  bool weighted() const { return !weights.empty(); }
  std::size_t degree(std::size_t node) const { return offsets[node + 1] - offsets[node]; }
  float weight(std::uint64_t arc) const { return weighted() ? weights[arc] : 1.0F; }

  std::span<const NodeId> neighbours(std::size_t node) const {
    return {targets.data() + offsets[node], degree(node)};
  }
};

struct Graph : Adjacency {
  std::shared_ptr<const Ids> ids;
  bool directed = false;
  std::uint64_t num_edges = 0;     // distinct, self-loops included
  std::uint64_t merged_edges = 0;  // input edges that repeated an earlier one
  std::uint64_t zero_edges = 0;    // left out for weighing nothing
  std::string notes;               // how the input was understood, for the summary
};

}  // namespace netemb
