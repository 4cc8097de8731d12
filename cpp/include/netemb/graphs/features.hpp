// The vectors that need no training: counts of colours, and distributions of anonymous walks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graphs/colours.hpp"
#include "netemb/graphs/each_graph.hpp"
#include "netemb/graphs/options.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/sampling/anonymous_walks.hpp"

namespace netemb::graphs {

// Zeros stay zero.
inline void to_unit_length(std::span<float> vector) {
  double square = 0;
  for (const double x : vector) square += x * x;
  const float scale = square > 0 ? 1 / std::sqrt(square) : 0;
  for (float& x : vector) x *= scale;
}

// How many of `dim` columns may belong to one colour each.
inline std::size_t own_columns(std::size_t dim) { return dim / 2; }

// The colours of `vocabulary` have the first columns. The others, rare or unseen, are hashed into
// the rest with a random sign, which leaves inner products right on average (Weinberger et al.,
// 2009) and the width independent of the number of graphs.
inline Matrix subtree_features(const Collection& graphs, const Refiner& refiner,
                               const Vocabulary& vocabulary, const Options& options, int threads,
                               Progress& progress) {
  Matrix vectors = vectors_for(graphs, settled(options.dim), "lower dim");
  const std::size_t spare = vectors.cols() - vocabulary.size();
  const bool roots = options.scaling == "sqrt";
  const bool unit = options.scaling == "unit";
  each_graph(
      graphs, "embedding", linear_chunk(graphs), threads, progress, [&] { return refiner; },
      [&](std::size_t graph, Refiner& own) {
        const std::span<float> vector = vectors[graph];
        const auto add = [&](Colour colour, float value) {
          if (const auto column = vocabulary.find(colour)) {
            vector[*column] += value;
          } else {
            const float sign = 2 * static_cast<int>(colour & 1) - 1;
            vector[vocabulary.size() + (((colour >> 32) * spare) >> 32)] += sign * value;
          }
        };
        // A bag takes sorting, which counts can do without as long as a float holds them exactly.
        const std::size_t nodes = graphs.node_offsets[graph + 1] - graphs.node_offsets[graph];
        if (roots || nodes * (own.rounds() + 1) > 1 << 24) {
          for (const ColourCount& item : own.bag(graph))
            add(item.colour, roots ? std::sqrt(item.nodes) : item.nodes);
        } else {
          own.refine(graph, [&](std::size_t /*round*/, std::span<const Colour> colours) {
            for (const Colour colour : colours) add(colour, 1);
          });
        }
        if (unit) to_unit_length(vector);
      });
  return vectors;
}

// The limits keep the work on one graph to seconds.
inline constexpr double kMostSampledWalks = 2e8;
inline constexpr double kMostExactWalks = 2e9;

inline std::uint64_t sampled_walks(const AnonymousPatterns& patterns, const Options& options) {
  const double walks = patterns.walks_for(settled(options.error), settled(options.confidence));
  if (walks <= kMostSampledWalks) return static_cast<std::uint64_t>(walks);
  throw InputError("an error of ", settled(options.error), " needs ", walks,
                   " walks per graph, and the limit is ", kMostSampledWalks,
                   "; raise error or lower walk_length");
}

inline Matrix walk_distributions(const Collection& graphs, const Options& options, int threads,
                                 Progress& progress) {
  const AnonymousPatterns patterns(settled(options.walk_length));
  const std::uint64_t samples = sampled_walks(patterns, options);
  // A sample costs as much as three visits, and a graph with few walks is always exact.
  const double cheap = std::max(3.0 * samples, 0x1p16);
  Matrix vectors = vectors_for(graphs, patterns.size(), "lower walk_length");
  const auto make = [&] { return AnonymousWalker(patterns, samples, settled(options.seed)); };
  if (options.exact == true) {
    AnonymousWalker walker = make();
    for (std::size_t graph = 0; graph < graphs.size(); ++graph) {
      progress.poll();
      walker.load(graphs, graphs.node_offsets[graph], graphs.node_offsets[graph + 1]);
      if (const double walks = walker.count_walks(); walks > kMostExactWalks) {
        throw InputError("the graph ", excerpt(graphs.ids->text(graph)), " has ", walks,
                         " walks, and the limit for exact=True is ", kMostExactWalks);
      }
    }
  }
  const auto walk = [&](std::size_t graph, AnonymousWalker& walker) {
    const std::span<float> shares = vectors[graph];
    walker.load(graphs, graphs.node_offsets[graph], graphs.node_offsets[graph + 1]);
    if (options.exact ? *options.exact : walker.count_walks() <= cheap) {
      walker.enumerate(shares);
    } else {
      walker.sample(shares);
    }
    if (options.scaling == "unit") to_unit_length(shares);
    if (options.scaling == "sqrt") {
      for (float& share : shares) share = std::sqrt(share);
    }
  };
  each_graph(graphs, "walking", 1, threads, progress, make, walk);
  return vectors;
}

}  // namespace netemb::graphs
