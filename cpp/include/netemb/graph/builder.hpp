// Builds a Graph from named nodes and edges. Rows are in order of first appearance.
//
//   GraphBuilder builder;
//   builder.add_edge("a", "b");
//   builder.add_edge("b", "c", 2.5);
//   Graph graph = std::move(builder).build({.directed = true});
//
// Edges wait in a batch, so that the table slots of many ids are fetched from memory at once. With
// threads to spare, a second one interns each batch of a large graph while the next is filled.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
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
  explicit GraphBuilder(bool bipartite = false, int threads = 1)
      : index_(bipartite), bipartite_(bipartite), threads_(threads) {}
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;

  NodeId add_node(std::string_view id, int side = 0) {
    flush();
    return index_.intern(id, IdKind::kText, bipartite_ ? side : 0);
  }

  void add_edge(std::string_view source, std::string_view target,
                const std::optional<double>& weight = {},
                Direction direction = Direction::kUnstated) {
    check_id_length(source.size());
    check_id_length(target.size());
    filling_.edges.push_back({static_cast<std::uint16_t>(source.size()),
                              static_cast<std::uint16_t>(target.size()), direction,
                              weight ? checked_weight(*weight) : -1});
    filling_.bytes.append(source).append(target);
    if (filling_.bytes.size() >= batch_bytes_) pass_on();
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

  Graph build(const BuildOptions& options, Progress& progress) && {
    flush();
    return assemble(std::make_shared<Ids>(std::move(index_).release()), std::move(edges_), options,
                    progress, threads_);
  }

  Graph build(const BuildOptions& options = {}) && {
    Progress silent;
    return std::move(*this).build(options, silent);
  }

 private:
  struct Waiting {
    std::uint16_t source_bytes;
    std::uint16_t target_bytes;
    Direction direction;
    float weight;  // negative for none
  };

  struct Batch {
    std::vector<Waiting> edges;
    std::string bytes;  // their ids, end to end
  };

  static constexpr std::size_t kBatchBytes = 1 << 14;
  static constexpr std::size_t kThreadedBatchBytes = 1 << 20;
  static constexpr std::size_t kSmallGraph = 1 << 16;  // edges that do not repay a second thread
  static constexpr std::size_t kGroup = 128;           // ids whose slots are fetched together

  void wait() {
    if (worker_.valid()) worker_.get();
  }

  void flush() {
    wait();
    intern(filling_);
  }

  void pass_on() {
    wait();
    if (batch_bytes_ == kBatchBytes) {
      intern(filling_);
      if (threads_ > 1 && edges_.size > kSmallGraph) batch_bytes_ = kThreadedBatchBytes;
      return;
    }
    std::swap(filling_, passed_);
    worker_ = std::async(std::launch::async, [this] { intern(passed_); });
  }

  // Each step is a tight loop of its own, which keeps many fetches in flight.
  void intern(Batch& batch) {
    std::array<std::string_view, kGroup> ids;
    std::array<IdKey, kGroup> keys;
    const char* next = batch.bytes.data();
    for (std::span<const Waiting> rest = batch.edges; !rest.empty();) {
      const auto group = rest.first(std::min(rest.size(), kGroup / 2));
      rest = rest.subspan(group.size());
      const std::size_t count = 2 * group.size();
      for (std::size_t i = 0; i < count; ++i) {
        ids[i] = {next, i % 2 == 0 ? group[i / 2].source_bytes : group[i / 2].target_bytes};
        next += ids[i].size();
        std::construct_at(&keys[i], ids[i], IdKind::kText, bipartite_ ? i % 2 : 0);
      }
      for (std::size_t i = 0; i < count; ++i) index_.prefetch_slot(keys[i]);
      for (std::size_t i = 0; i < count; ++i) index_.prefetch_bytes(keys[i]);
      for (std::size_t i = 0; i < count; i += 2) {
        const Waiting& edge = group[i / 2];
        edges_.add({index_.intern(keys[i], ids[i]), index_.intern(keys[i + 1], ids[i + 1])},
                   edge.weight < 0 ? std::nullopt : std::optional(edge.weight), edge.direction);
      }
    }
    batch.edges.clear();
    batch.bytes.clear();
  }

  IdIndex index_;
  EdgeList edges_;
  bool bipartite_;
  int threads_;
  Batch passed_;
  alignas(128) Batch filling_;  // on a cache line apart from what the worker writes
  std::size_t batch_bytes_ = kBatchBytes;
  std::future<void> worker_;  // last, so that it is waited for before the rest is destroyed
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
