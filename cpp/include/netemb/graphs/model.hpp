// The front door for collections: `fit` makes a model, and `embed` gives one vector per graph. A
// graph's vector depends on that graph and the model alone. Neither sees the graphs' labels.
//
//   const auto model = netemb::graphs::fit(collection, {.method = "wl"}, progress);
//   const netemb::Embedding vectors = netemb::graphs::embed(model, others, threads, progress);
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graphs/colours.hpp"
#include "netemb/graphs/contexts.hpp"
#include "netemb/graphs/features.hpp"
#include "netemb/graphs/options.hpp"
#include "netemb/graphs/pooled.hpp"
#include "netemb/io/options_json.hpp"
#include "netemb/node/embedding.hpp"

namespace netemb::graphs {

struct Model {
  Options options;        // with what fitting chose
  Vocabulary vocabulary;  // empty for the methods on walks
  Contexts contexts;      // a vector per colour or pattern; sum and mean use nothing else of it
};

// A larger collection is fitted on a fixed sample of this many graphs.
inline constexpr std::size_t kMostFitted = 20'000;
inline constexpr std::size_t kMostLearnedColours = 50'000;

// The options that shape the result, as a JSON object.
inline std::string used_options(const Options& options) {
  Json used = options_json(options);
  for (const OptionInfo& info : describe_options(options)) {
    if (info.value == "auto" || info.spec.name == "threads")
      used.erase(std::string(info.spec.name));
  }
  return json_text(used);
}

namespace detail {

inline Refiner refiner_for(const Collection& graphs, const Options& options) {
  const bool labelled = settled(options.node_labels) && graphs.num_nodes() > 0;
  if (labelled && !graphs.node_labels) {
    throw InputError("the model starts from the labels of nodes, and these graphs have none");
  }
  return {graphs, static_cast<std::size_t>(settled(options.rounds)), labelled};
}

// Each thread needs a copy of these two, which fill a bag with a graph's words.
inline auto colour_bags(Refiner refiner, const Vocabulary& vocabulary) {
  return [refiner = std::move(refiner), &vocabulary](std::size_t graph, Bag& bag) mutable {
    bag.clear();
    for (const ColourCount& item : refiner.bag(graph)) {
      if (const auto word = vocabulary.find(item.colour)) bag.add(*word, item.nodes);
    }
    bag.normalise();
  };
}

inline auto pattern_bags(const Matrix& distributions) {
  return [&distributions](std::size_t graph, Bag& bag) {
    bag.clear();
    for (NodeId word = 0; word < distributions.cols(); ++word)
      bag.add(word, distributions[graph][word]);
    bag.normalise();
  };
}

template <class Fill>
Matrix infer(const Collection& graphs, const Contexts& contexts, const Fill& fill, int threads,
             Progress& progress) {
  struct Worker {
    Fill fill;
    VirtualNode node;
    Bag bag;
  };
  Matrix vectors = vectors_for(graphs, contexts.vectors.cols(), "lower dim");
  each_graph(
      graphs, "embedding", 4, threads, progress,
      [&] { return Worker{fill, VirtualNode(contexts), {}}; },
      [&](std::size_t graph, Worker& worker) {
        worker.fill(graph, worker.bag);
        worker.node.solve(worker.bag, vectors[graph]);
      });
  return vectors;
}

inline void fit_colours(const Collection& graphs, Model& model, Progress& progress) {
  Options& options = model.options;
  if (!options.node_labels) options.node_labels = static_cast<bool>(graphs.node_labels);
  const Refiner refiner = refiner_for(graphs, options);
  const std::size_t dim = settled(options.dim);
  const bool learned = options.is_learned();
  model.vocabulary = commonest_colours(
      graphs, refiner, learned ? kMostLearnedColours : own_columns(dim), learned, progress);
  if (options.is_inferred()) {
    model.contexts = learn_contexts(graphs.size(), model.vocabulary.size(),
                                    colour_bags(refiner, model.vocabulary), options, progress);
  } else if (learned && model.vocabulary.size() == 0) {
    model.contexts.vectors = Matrix(0, dim);
  } else if (learned) {
    const Graph colours =
        colour_graph(graphs, refiner, model.vocabulary, thread_count(options.threads), progress);
    model.contexts.vectors = learn_colours(colours, options, progress);
  }
}

inline Matrix vectors_of(const Model& model, const Collection& graphs, int threads,
                         Progress& progress) {
  const Options& options = model.options;
  if (options.uses_walks()) {
    Matrix distributions = walk_distributions(graphs, options, threads, progress);
    if (!options.is_inferred()) return distributions;
    return infer(graphs, model.contexts, pattern_bags(distributions), threads, progress);
  }
  const Refiner refiner = refiner_for(graphs, options);
  if (options.is_inferred())
    return infer(graphs, model.contexts, colour_bags(refiner, model.vocabulary), threads, progress);
  if (options.is_pooled()) {
    return pool_colours(graphs, refiner, model.vocabulary, model.contexts.vectors,
                        options.method == "mean", threads, progress);
  }
  return subtree_features(graphs, refiner, model.vocabulary, options, threads, progress);
}

}  // namespace detail

inline Model fit(const Collection& graphs, const Options& options, Progress& progress) {
  Model model{with_defaults(options), {}, {}};
  if (graphs.size() == 0) throw InputError("there are no graphs to fit a model on");
  if (options.method == "anonymous_walks") {
    sampled_walks(AnonymousPatterns(settled(model.options.walk_length)), model.options);
  } else if (graphs.size() > kMostFitted) {
    std::vector<std::uint64_t> numbers(kMostFitted);
    for (std::size_t i = 0; i < kMostFitted; ++i)
      numbers[i] = shuffled(i, graphs.size(), kGoldenRatio);
    std::ranges::sort(numbers);
    return fit(select_graphs(graphs, numbers), options, progress);
  } else if (options.uses_walks()) {
    const Matrix shares =
        walk_distributions(graphs, model.options, thread_count(options.threads), progress);
    model.contexts = learn_contexts(graphs.size(), shares.cols(), detail::pattern_bags(shares),
                                    model.options, progress);
  } else {
    detail::fit_colours(graphs, model, progress);
  }
  return model;
}

// The rows have the graphs' ids.
inline Embedding embed(const Model& model, const Collection& graphs, int threads,
                       Progress& progress) {
  return {graphs.ids,
          detail::vectors_of(model, graphs, threads, progress),
          used_options(model.options),
          {}};
}

}  // namespace netemb::graphs
