// One vector for each node set of one graph. Its nodes share coordinates, so no vocabulary is
// needed: a set is the sum or mean of its nodes' vectors, or a virtual node joined to all of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graph/node_sets.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/options.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/train.hpp"

namespace netemb::graphs {

// The options of training, whose `method` is here called node_method.
struct SubgraphOptions {
  std::string method = "mean";
  TrainOptions nodes = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    option(method,
           {.name = "method", .help = "a set's vector", .choices = "sum|mean|virtual_node"});
    nodes.visit([&](auto& field, OptionSpec spec) {
      if (spec.name == "method") {
        spec.name = "node_method";
        spec.help = "the model of the nodes";
      }
      if (!spec.name.starts_with("checkpoint") && spec.name != "by_degree") option(field, spec);
    });
  }
};

inline void check_subgraph_options(const SubgraphOptions& options) {
  check_options(options);
  check_train_options(options.nodes, false);
  if (options.method == "virtual_node" && !options.nodes.metapath.empty())
    throw InputError("a virtual node has no type, so it cannot be used with metapath");
}

// `sets` holds rows of `vectors`. An empty set gives zeros.
inline Matrix pool_nodes(const Matrix& vectors, const NodeSets& sets, bool mean, int threads,
                         Progress& progress) {
  Matrix pooled(sets.size(), vectors.cols());
  progress.begin({"pooling", "sets", sets.size()});
  parallel_chunks(threads, sets.size(), 64, [&](std::size_t begin, std::size_t end, int) {
    progress.update(begin);
    std::vector<double> sums;
    for (std::size_t set = begin; set < end; ++set) {
      sums.assign(vectors.cols(), 0);
      for (const NodeId node : sets[set]) {
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += vectors.row(node)[i];
      }
      const double whole = mean ? std::max<std::size_t>(sets[set].size(), 1) : 1;
      for (std::size_t i = 0; i < sums.size(); ++i) pooled.row(set)[i] = sums[i] / whole;
    }
  });
  return pooled;
}

// The graph, and after its nodes one for each set. The new edges run both ways, and have the mean
// weight of the others.
inline Graph with_virtual_nodes(const Graph& graph, const NodeSets& sets, int threads,
                                Progress& progress) {
  check_node_count(graph.num_nodes() + sets.size());
  const auto ids = std::make_shared<Ids>(*graph.ids);
  EdgeList edges;
  const auto add = [&](Edge edge, float weight, Direction direction) {
    edges.add(edge, graph.weighted() ? std::optional(weight) : std::nullopt, direction);
  };
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      if (graph.directed || node <= graph.targets[arc])
        add({node, graph.targets[arc]}, graph.weight(arc), Direction::kUnstated);
    }
  }
  const double usual = std::accumulate(graph.weights.begin(), graph.weights.end(), 0.0) /
                       std::max<std::uint64_t>(graph.num_arcs(), 1);
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const auto added = static_cast<NodeId>(ids->size());
    ids->push_back(concat("('virtual node', ", set, ')'), IdKind::kLiteral);
    if (!ids->sides.empty()) ids->sides.push_back(0);
    for (const NodeId node : sets[set]) add({added, node}, usual, Direction::kUndirected);
  }
  return assemble(ids, std::move(edges), {.directed = graph.directed}, progress, threads);
}

// The rows have the sets' ids.
inline Embedding embed_subgraphs(const Graph& graph, const NodeSets& sets,
                                 const SubgraphOptions& options, Progress& progress) {
  check_subgraph_options(options);
  const int threads = thread_count(options.nodes.threads);
  Embedding embedding;
  if (options.method == "virtual_node") {
    embedding = train(with_virtual_nodes(graph, sets, threads, progress), options.nodes, progress);
    embedding.vectors = embedding.vectors.view(graph.num_nodes(), sets.size()).clone();
  } else {
    embedding = train(graph, options.nodes, progress);
    embedding.vectors =
        pool_nodes(embedding.vectors, sets, options.method == "mean", threads, progress);
  }
  Json used = Json::parse(embedding.options);
  const Json node_method = std::exchange(used["method"], options.method);
  used["node_method"] = node_method;
  return {sets.ids, std::move(embedding.vectors), json_text(used), std::move(embedding.history)};
}

}  // namespace netemb::graphs
