// What a run trains on: its statistics, its sampler and its digest.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "netemb/base/digest.hpp"
#include "netemb/graph/components.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/undirected.hpp"
#include "netemb/node/defaults.hpp"
#include "netemb/node/options.hpp"
#include "netemb/sampling/corpus.hpp"
#include "netemb/sampling/edges.hpp"
#include "netemb/sampling/metapath.hpp"

namespace netemb {

// A graph or supplied walks. Keeps a reference to either.
class TrainingInput {
 public:
  explicit TrainingInput(const Graph& graph, std::shared_ptr<const Metapaths> paths = {})
      : graph_(&graph), paths_(std::move(paths)) {
    if (graph.num_arcs() == 0)
      throw InputError("the graph has no edge of positive weight to learn from");
    if (graph.directed) both_ways_ = netemb::undirected(graph);
    for (std::size_t node = 0; node < graph.num_nodes(); ++node)
      statistics_.nodes += undirected()->degree(node) > 0 ? 1 : 0;
    statistics_.degree = effective_degree(*undirected());
    statistics_.arcs = graph.num_arcs();
    if (graph.directed) statistics_.reach = reach(graph);
  }

  explicit TrainingInput(const Corpus& corpus) : corpus_(&corpus) {
    if (corpus.size() == 0) throw InputError("no walk has two nodes or more");
    statistics_.nodes = corpus.ids()->size();
    statistics_.degree = corpus.effective_degree();
    statistics_.positions = corpus.positions();
  }

  const std::shared_ptr<const Ids>& ids() const {
    return graph_ != nullptr ? graph_->ids : corpus_->ids();
  }
  const InputStatistics& statistics() const { return statistics_; }

  // Null for supplied walks.
  const Adjacency* undirected() const {
    return graph_ != nullptr && graph_->directed ? &both_ways_ : graph_;
  }

  std::unique_ptr<Sampler> sampler(const TrainOptions& chosen, std::uint64_t seed,
                                   int threads) const {
    if (corpus_ != nullptr)
      return std::make_unique<CorpusSampler>(*corpus_, settled(chosen.window), seed);
    if (chosen.is_line()) {
      const std::uint64_t run = chosen.is_paper()
                                    ? 1
                                    : std::bit_floor(static_cast<std::uint64_t>(
                                          std::clamp(statistics_.degree / 4, 1.0, 8.0)));
      return std::make_unique<EdgeSampler>(*graph_, run, seed, threads);
    }
    const WalkShape shape{settled(chosen.num_walks), settled(chosen.walk_length),
                          settled(chosen.window), chosen.p, chosen.q};
    return make_walks(*graph_, paths_, shape, seed, threads);
  }

  Digest digest() const {
    Digest digest = corpus_ != nullptr ? corpus_->digest() : Digest();
    digest.add(ids()->bytes);
    digest.add(ids()->offsets);
    if (graph_ != nullptr) {
      digest.add(graph_->offsets);
      digest.add(graph_->targets);
      digest.add(graph_->weights);
    }
    if (paths_) digest.add(paths_->nodes);
    return digest;
  }

 private:
  // The mean length of a sample of uniform walks, which sinks cut short.
  static double reach(const Graph& graph) {
    constexpr int kWalks = 1024;
    Random random;
    double steps = 0;
    double walks = 0;
    for (int walk = 0; walk < kWalks; ++walk) {
      NodeId node = random.below(graph.num_nodes());
      walks += graph.degree(node) > 0 ? 1 : 0;
      for (std::int64_t length = 1; length < kPaperWalkLength && graph.degree(node) > 0;
           ++length, ++steps) {
        node = graph.neighbours(node)[random.below(graph.degree(node))];
      }
    }
    return 1 + (walks > 0 ? steps / walks : 1);
  }

  const Graph* graph_ = nullptr;
  std::shared_ptr<const Metapaths> paths_;
  const Corpus* corpus_ = nullptr;
  Adjacency both_ways_;
  InputStatistics statistics_{};
};

}  // namespace netemb
