// The sum or mean of node vectors, across a collection. Nodes of different graphs share no
// coordinates, so the vectors are trained on one graph of colours, and a node's vector is the mean
// of its colours' over the rounds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/graph/assemble.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graphs/colours.hpp"
#include "netemb/graphs/each_graph.hpp"
#include "netemb/graphs/options.hpp"
#include "netemb/train.hpp"

namespace netemb::graphs {

// Joins two colours once for each edge whose ends have them in one round, and for each node that
// has them in successive rounds. A loop at every colour keeps any from being isolated.
inline Graph colour_graph(const Collection& graphs, Refiner refiner, const Vocabulary& vocabulary,
                          int threads, Progress& progress) {
  EdgeList edges;
  const auto join = [&](const std::optional<NodeId>& a, const std::optional<NodeId>& b) {
    if (a && b) edges.add({*a, *b});
  };
  for (NodeId row = 0; row < vocabulary.size(); ++row) join(row, row);
  std::vector<std::optional<NodeId>> rows;
  progress.begin({"joining colours", "graphs", graphs.size()});
  for (std::size_t graph = 0; graph < graphs.size(); ++graph) {
    progress.update(graph);
    const std::size_t first = graphs.node_offsets[graph];
    rows.assign(graphs.node_offsets[graph + 1] - first, std::nullopt);
    refiner.refine(graph, [&](std::size_t /*round*/, std::span<const Colour> colours) {
      for (std::size_t i = 0; i < colours.size(); ++i) {
        const std::optional<NodeId> row = vocabulary.find(colours[i]);
        join(std::exchange(rows[i], row), row);
        for (const NodeId target : graphs.neighbours(first + i)) {
          if (target - first <= i) join(row, rows[target - first]);
        }
      }
    });
  }
  return assemble(numbered_ids(vocabulary.size(), 0, IdKind::kInteger), std::move(edges),
                  {.duplicates = "sum"}, progress, threads);
}

// A vector per colour. Sets the options that training chose.
inline Matrix learn_colours(const Graph& colours, Options& options, Progress& progress) {
  TrainOptions training;
  training.dim = settled(options.dim);
  training.negatives = settled(options.negatives);
  training.epochs = options.epochs;
  training.lr = options.lr;
  training.reg = options.reg;
  training.seed = options.seed;
  training.threads = options.threads;
  training.smooth = 0;  // it would blur the differences between colours, which tell graphs apart
  Embedding embedding = train(colours, training, progress);
  const Json used = Json::parse(embedding.options);
  options.epochs = used["epochs"].get<std::int64_t>();
  options.lr = used["lr"].get<double>();
  options.reg = used["reg"].get<double>();
  return std::move(embedding.vectors);
}

// A colour that is not in the vocabulary adds nothing.
inline Matrix pool_colours(const Collection& graphs, const Refiner& refiner,
                           const Vocabulary& vocabulary, const Matrix& table, bool mean,
                           int threads, Progress& progress) {
  Matrix vectors = vectors_for(graphs, table.cols(), "lower dim");
  each_graph(
      graphs, "embedding", linear_chunk(graphs), threads, progress, [&] { return refiner; },
      [&](std::size_t graph, Refiner& own) {
        const std::size_t nodes = graphs.node_offsets[graph + 1] - graphs.node_offsets[graph];
        const auto whole = static_cast<float>((own.rounds() + 1) * (mean ? nodes : 1));
        const std::span<float> vector = vectors[graph];
        for (const ColourCount& item : own.bag(graph)) {
          const auto row = vocabulary.find(item.colour);
          if (!row) continue;
          const float share = item.nodes / whole;
          const float* part = table.row(*row);
          for (std::size_t i = 0; i < vector.size(); ++i) vector[i] += share * part[i];
        }
      });
  return vectors;
}

}  // namespace netemb::graphs
