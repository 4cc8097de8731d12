// Whole-graph embeddings on random collections, with empty graphs, lone nodes and self-loops.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "netemb/graph/node_sets.hpp"
#include "netemb/graphs/model.hpp"
#include "netemb/io/graph_model_file.hpp"
#include "temp_folder.hpp"

namespace netemb {
namespace {

// Nodes are dealt to the graphs at random, so they must be regrouped. The last graph gets none.
Collection random_collection(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Collection graphs;
  graphs.ids = numbered_ids(count, 0, IdKind::kInteger);
  graphs.node_labels.names = numbered_ids(3, 0, IdKind::kInteger);
  std::vector<std::uint32_t> owners;
  std::vector<std::vector<NodeId>> members(count);
  EdgeList edges;
  for (NodeId node = 0; node < 6 * count; ++node) {
    std::vector<NodeId>& others = members[owners.emplace_back(random.below(count - 1))];
    others.push_back(node);
    graphs.node_labels.codes.push_back(random.below(3));
    for (std::uint64_t left = random.below(4); left > 0; --left)
      edges.add({node, others[random.below(others.size())]});
  }
  Progress quiet;
  assemble_collection(graphs, owners, std::move(edges), quiet, 2);
  return graphs;
}

TEST_CASE("sampled walks are near the exact distribution, for every length") {
  const Collection graphs = random_collection(6, 1);
  for (std::size_t length = 2; length <= AnonymousPatterns::kLongest; ++length) {
    const AnonymousPatterns patterns(length);
    CHECK(std::ranges::adjacent_find(patterns.keys(), std::greater_equal()) ==
          patterns.keys().end());
    constexpr double kError = 0.5;
    AnonymousWalker walker(patterns, patterns.walks_for(kError, 0.999), length);
    for (std::size_t graph = 0; graph < graphs.size(); ++graph) {
      std::vector<float> exact(patterns.size());
      std::vector<float> sampled(patterns.size());
      walker.load(graphs, graphs.node_offsets[graph], graphs.node_offsets[graph + 1]);
      walker.enumerate(exact);
      walker.sample(sampled);
      double distance = 0;
      double impossible = 0;
      for (std::size_t i = 0; i < exact.size(); ++i) {
        distance += std::abs(exact[i] - sampled[i]);
        impossible += exact[i] == 0 ? sampled[i] : 0;
      }
      CHECK(distance < kError);
      CHECK(impossible == 0);
      CHECK(std::accumulate(exact.begin(), exact.end(), 0.0) ==
            doctest::Approx(walker.count_walks() > 0 ? 1 : 0));
    }
  }
}

TEST_CASE("a saved model gives each graph the vector that it had, in any company") {
  const Collection graphs = random_collection(40, 2);
  const std::vector<std::uint64_t> picked{39, 7, 7, 0};
  const testing::TempFolder folder;
  Progress quiet;
  for (const char* method :
       {"wl", "anonymous_walks", "learned_walks", "sum", "mean", "virtual_node"}) {
    INFO(std::string(method));
    const auto model = graphs::fit(random_collection(30, 3), {.method = method, .seed = 1}, quiet);
    graphs::save_model(model, folder / "model", quiet);
    const Embedding all = graphs::embed(model, graphs, 3, quiet);
    const Embedding some = graphs::embed(graphs::load_model(folder / "model", quiet),
                                         select_graphs(graphs, picked), 1, quiet);
    for (std::size_t i = 0; i < picked.size(); ++i)
      CHECK(std::ranges::equal(some.vectors[i], all.vectors[picked[i]]));
    CHECK(std::ranges::any_of(some.vectors[1], [](float x) { return x != 0; }));
  }
}

TEST_CASE("the node sets of a collection's graphs induce that collection") {
  const Collection graphs = random_collection(20, 4);
  std::vector<std::uint32_t> owners;
  std::vector<NodeId> members;
  for (std::size_t graph = graphs.size(); graph-- > 0;) {
    for (NodeId node = graphs.node_offsets[graph]; node < graphs.node_offsets[graph + 1]; ++node) {
      owners.insert(owners.end(), 2, graph);
      members.insert(members.end(), 2, node);
    }
  }
  Progress quiet;
  const Collection again = induced_subgraphs(graphs, {graphs.ids, owners, members}, 1, quiet);
  CHECK(again.node_offsets == graphs.node_offsets);
  CHECK(again.offsets == graphs.offsets);
  CHECK(again.targets == graphs.targets);
}

}  // namespace
}  // namespace netemb
