// Many graphs, held as one whose nodes are grouped by graph and whose edges stay within a group.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/assemble.hpp"
#include "netemb/graph/edge_list.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/graph/summary.hpp"

namespace netemb {

// One label per item, as a row of `names`. Without labels, `names` is null.
struct Labels {
  std::vector<std::uint32_t> codes;
  std::shared_ptr<const Ids> names;

  explicit operator bool() const { return names != nullptr; }
};

// The edges have neither direction nor weight.
struct Collection : Adjacency {
  std::vector<std::uint64_t> node_offsets{0};  // graph g has the nodes from [g] to [g + 1]
  std::shared_ptr<const Ids> ids;              // one per graph
  Labels labels;                               // one per graph
  Labels node_labels;
  std::vector<float> node_attributes;  // `num_attributes` per node
  std::size_t num_attributes = 0;
  std::string notes;  // how the input was understood, for the summary

  std::size_t size() const { return node_offsets.size() - 1; }
};

// The ids first, first + 1, ...
inline std::shared_ptr<Ids> numbered_ids(std::size_t count, std::size_t first, IdKind kind) {
  auto ids = std::make_shared<Ids>();
  for (std::size_t i = 0; i < count; ++i) ids->push_back(std::to_string(first + i), kind);
  return ids;
}

namespace detail {

// Moves the `width` values of each node to the node's new place.
template <class T>
void move_nodes(std::vector<T>& values, std::size_t width, const std::vector<NodeId>& places) {
  if (values.empty()) return;
  std::vector<T> moved(values.size());
  for (std::size_t node = 0; node < places.size(); ++node) {
    std::copy_n(&values[node * width], width, &moved[places[node] * width]);
  }
  values = std::move(moved);
}

}  // namespace detail

// Completes a collection that has its ids and labels. Node i is in the graph owners[i], and no edge
// may join two graphs. The nodes of a graph keep their order.
inline void assemble_collection(Collection& graphs, std::span<const std::uint32_t> owners,
                                EdgeList edges, Progress& progress, int threads) {
  graphs.node_offsets.assign(graphs.ids->size() + 1, 0);
  for (const std::uint32_t owner : owners) ++graphs.node_offsets[owner + 1];
  std::partial_sum(graphs.node_offsets.begin(), graphs.node_offsets.end(),
                   graphs.node_offsets.begin());
  if (!std::ranges::is_sorted(owners)) {
    std::vector<std::uint64_t> next = graphs.node_offsets;
    std::vector<NodeId> places(owners.size());
    for (std::size_t node = 0; node < owners.size(); ++node) places[node] = next[owners[node]]++;
    for (EdgeBlock& block : edges.blocks) {
      for (Edge& edge : block.edges) edge = {places[edge.source], places[edge.target]};
    }
    detail::move_nodes(graphs.node_labels.codes, 1, places);
    detail::move_nodes(graphs.node_attributes, graphs.num_attributes, places);
  }
  const auto nameless = std::make_shared<Ids>();
  nameless->kinds.resize(owners.size());
  nameless->offsets.resize(owners.size() + 1);
  Graph whole = assemble(nameless, std::move(edges), {.directed = false}, progress, threads);
  static_cast<Adjacency&>(graphs) = std::move(static_cast<Adjacency&>(whole));
}

// The graphs with these numbers, in this order. Labels keep their codes.
inline Collection select_graphs(const Collection& graphs, std::span<const std::uint64_t> numbers) {
  Collection part;
  const auto ids = std::make_shared<Ids>();
  const auto append = [](auto& to, const auto& from, std::size_t begin, std::size_t end) {
    to.insert(to.end(), from.begin() + begin, from.begin() + end);
  };
  for (const std::uint64_t graph : numbers) {
    if (graph >= graphs.size()) throw InputError("there is no graph number ", graph);
    const std::uint64_t begin = graphs.node_offsets[graph];
    const std::uint64_t end = graphs.node_offsets[graph + 1];
    const std::uint64_t first = part.num_nodes();
    if (first + end - begin > kMaxNodes) throw InputError("more than ", kMaxNodes, " nodes");
    for (std::uint64_t node = begin; node < end; ++node) {
      for (const NodeId target : graphs.neighbours(node))
        part.targets.push_back(target - begin + first);
      part.offsets.push_back(part.targets.size());
    }
    part.node_offsets.push_back(part.num_nodes());
    ids->push_back(graphs.ids->text(graph), graphs.ids->kinds[graph]);
    if (graphs.labels) part.labels.codes.push_back(graphs.labels.codes[graph]);
    if (graphs.node_labels) append(part.node_labels.codes, graphs.node_labels.codes, begin, end);
    append(part.node_attributes, graphs.node_attributes, begin * graphs.num_attributes,
           end * graphs.num_attributes);
  }
  part.ids = ids;
  part.labels.names = graphs.labels.names;
  part.node_labels.names = graphs.node_labels.names;
  part.num_attributes = graphs.num_attributes;
  return part;
}

inline std::uint64_t count_loops(const Adjacency& graph) {
  std::uint64_t loops = 0;
  for (std::size_t node = 0; node < graph.num_nodes(); ++node) {
    for (const NodeId target : graph.neighbours(node)) loops += target == node ? 1 : 0;
  }
  return loops;
}

inline std::uint64_t count_edges(const Collection& graphs) {
  return (graphs.num_arcs() + count_loops(graphs)) / 2;
}

inline std::string describe_collection(const Collection& graphs) {
  std::string line =
      concat(counted(graphs.size(), "graph"), ", ", counted(graphs.num_nodes(), "node"), ", ",
             counted(count_edges(graphs), "edge"));
  std::size_t empty = 0;
  for (std::size_t graph = 0; graph < graphs.size(); ++graph)
    empty += graphs.node_offsets[graph] == graphs.node_offsets[graph + 1] ? 1 : 0;
  if (empty > 0) line += ", " + counted(empty, "empty graph");
  if (graphs.labels) line += ", " + counted(graphs.labels.names->size(), "graph label");
  if (graphs.node_labels) line += ", " + counted(graphs.node_labels.names->size(), "node label");
  if (graphs.num_attributes > 0) line += ", " + counted(graphs.num_attributes, "node attribute");
  return graphs.notes.empty() ? line : concat(line, "; ", graphs.notes);
}

}  // namespace netemb
