// Builds a Graph from named nodes and edges. Rows are in order of first appearance.
//
//   GraphBuilder builder;
//   builder.add_edge("a", "b");
//   builder.add_edge("b", "c", 2.5);
//   Graph graph = std::move(builder).build({.directed = true});
//
// Edges wait in a small batch while the table slots of their ids are fetched from memory.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/graph/assemble.hpp"
#include "netemb/graph/edge_list.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/id_index.hpp"

namespace netemb {

class GraphBuilder {
 public:
  // In a bipartite graph sources are on side 0 and targets on side 1, each with its own ids.
  explicit GraphBuilder(bool bipartite = false) : index_(bipartite), bipartite_(bipartite) {}

  NodeId add_node(std::string_view id, int side = 0) {
    flush();
    return index_.intern(id, IdKind::kText, bipartite_ ? side : 0);
  }

  void add_edge(std::string_view source, std::string_view target, std::optional<double> weight = {},
                Direction direction = Direction::kUnstated) {
    check_id_length(source.size());
    check_id_length(target.size());
    if (count_ == kBatch || used_ + source.size() + target.size() > bytes_.size()) flush();
    Waiting& edge = batch_[count_];
    edge.weight = weight ? std::optional(checked_weight(*weight)) : std::nullopt;
    edge.direction = direction;
    hold(edge.source, source, 0);
    hold(edge.target, target, bipartite_ ? 1 : 0);
    ++count_;
  }

  // What has been added so far.
  const Ids& ids() {
    flush();
    return index_.ids();
  }

  const EdgeList& edges() {
    flush();
    return edges_;
  }

  Graph build(const BuildOptions& options, Progress& progress, int threads) && {
    flush();
    return assemble(std::make_shared<Ids>(std::move(index_).release()), std::move(edges_), options,
                    progress, threads);
  }

  Graph build(const BuildOptions& options = {}) && {
    Progress silent;
    return std::move(*this).build(options, silent, 1);
  }

 private:
  struct End {
    IdKey key;
    std::string_view id;
  };

  struct Waiting {
    End source;
    End target;
    std::optional<float> weight;
    Direction direction = Direction::kUnstated;
  };

  static constexpr std::size_t kBatch = 64;

  void hold(End& end, std::string_view id, int side) {
    const IdKey key(id, IdKind::kText, side);
    index_.prefetch_slot(key);
    end = {key, {bytes_.data() + used_, id.size()}};
    used_ += id.copy(bytes_.data() + used_, id.size());
  }

  void flush() {
    const std::span waiting(batch_.data(), std::exchange(count_, 0));
    used_ = 0;
    for (const Waiting& edge : waiting) {
      index_.prefetch_bytes(edge.source.key);
      index_.prefetch_bytes(edge.target.key);
    }
    for (const auto& [source, target, weight, direction] : waiting) {
      edges_.add({index_.intern(source.key, source.id), index_.intern(target.key, target.id)},
                 weight, direction);
    }
  }

  IdIndex index_;
  EdgeList edges_;
  bool bipartite_;
  std::array<Waiting, kBatch> batch_;
  std::size_t count_ = 0;
  std::vector<char> bytes_ = std::vector<char>(2 * kMaxIdBytes);  // copies of the batch's ids
  std::size_t used_ = 0;
};

struct NamedEdge {
  std::string_view source;
  std::string_view target;
  std::optional<double> weight = {};
};

// make_graph({{"a", "b"}, {"b", "c", 2.5}})
inline Graph make_graph(std::initializer_list<NamedEdge> edges, const BuildOptions& options = {}) {
  GraphBuilder builder;
  for (const NamedEdge& edge : edges) builder.add_edge(edge.source, edge.target, edge.weight);
  return std::move(builder).build(options);
}

}  // namespace netemb
