// Checks options against one another, and chooses those the user left unset.
//
// The rules see no labels and mainly one statistic besides the graph's size: its effective degree,
// one over the chance that a walk steps straight back. A node of a sparse graph has few neighbours
// to learn from, so it needs a wide window, a strong penalty and smoothing. In a dense graph those
// would blur what the neighbours already say.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "netemb/base/error.hpp"
#include "netemb/base/random.hpp"
#include "netemb/node/options.hpp"
#include "netemb/sampling/walks.hpp"

namespace netemb {

inline void check_walk_options(const WalkOptions& options) {
  check_options(options);
  if (options.metapath.empty() != options.node_types.empty())
    throw InputError("metapath and node_types need each other");
  if (!options.metapath.empty() && (options.p != 1 || options.q != 1))
    throw InputError("p and q do not apply to walks along a metapath");
}

// Refuses whatever can be refused without the data.
inline void check_train_options(const TrainOptions& options, bool supplied_walks) {
  check_options(options);
  check_walk_options(options);
  if (!options.metapath.empty() && options.method != "deepwalk")
    throw InputError("metapath needs the method deepwalk, not ", options.method);
  if (options.freeze && !options.starts_from_vectors())
    throw InputError("freeze needs earlier vectors as init");
  if (options.freeze && options.is_paper())
    throw InputError("freeze does not apply to the preset paper");
  if ((options.p != 1 || options.q != 1) && options.method != "node2vec") {
    throw InputError("p and q need the method node2vec, not ", options.method);
  }
  if (options.order != "2" && !options.is_line()) {
    throw InputError("order needs the method line, not ", options.method);
  }
  if (options.order == "both" && options.dim < 2)
    throw InputError("order both needs a dim of 2 or more");
  if (options.is_spectral() && options.init.value_or("spectral") != "spectral") {
    throw InputError("init does not apply to the method spectral");
  }
  if (!supplied_walks) return;
  const auto refuse = [](bool given, const char* what) {
    if (given) throw InputError(what, " needs a graph, and cannot be used with supplied walks");
  };
  refuse(options.is_line() || options.is_spectral(), "this method");
  refuse(options.num_walks.has_value(), "num_walks");
  refuse(options.walk_length.has_value(), "walk_length");
  refuse(options.p != 1 || options.q != 1, "a p or q");
  refuse(!options.metapath.empty(), "metapath");
  refuse(options.by_degree, "by_degree");
  refuse(options.init == "spectral", "init spectral");
  refuse(options.smooth > 0, "smooth");
}

// The walks of the DeepWalk and node2vec papers.
inline constexpr std::int64_t kPaperWalks = 10;
inline constexpr std::int64_t kPaperWalkLength = 80;

// For walks that are made to be saved.
inline WalkShape walk_shape(const WalkOptions& options) {
  return {options.num_walks.value_or(kPaperWalks), options.walk_length.value_or(kPaperWalkLength),
          1, options.p, options.q};
}

struct InputStatistics {
  double nodes = 0;                 // that are not isolated
  double degree = 0;                // effective
  double arcs = 0;                  // 0 for supplied walks
  double reach = kPaperWalkLength;  // the mean length of the papers' walks, less if there are sinks
  double positions = 0;             // of supplied walks
};

namespace detail {

inline std::int64_t whole(double value, double least, double most) {
  return std::llround(std::clamp(value, least, most));
}

template <class T, class Value>
void choose(std::optional<T>& option, Value value) {
  if (!option) option = value;
}

}  // namespace detail

// Sets every option that the method uses, except `threads` and `reg`.
inline TrainOptions choose_options(TrainOptions options, const InputStatistics& input) {
  using detail::choose;
  using detail::whole;
  const bool supplied = input.positions > 0;
  const bool paper = options.is_paper();
  // Only SGNS knows of p and q, so the further they are from 1, the more say it gets.
  const double bias =
      std::min(1.0, (std::abs(std::log2(options.p)) + std::abs(std::log2(options.q))) / 2);
  choose(options.seed, fresh_seed());
  // The spectral start and smoothing follow every edge, so they would undo a metapath.
  const bool walks_alone = paper || supplied || !options.metapath.empty();
  choose(options.init, walks_alone && !options.is_spectral() ? "random" : "spectral");
  const bool smooths = !walks_alone && !options.starts_from_vectors() && !options.is_spectral();
  choose(options.smooth,
         smooths ? whole(std::min(16 / input.degree, 4.0) * (1 - bias / 2), 0, 4) : 0);
  if (options.is_spectral()) return options;

  // Work, as inputs per node. A good start needs only refining. From scratch, a small graph gets
  // more than the papers' walks, which would give it too few steps.
  const bool from_scratch = options.init == "random";
  const double work = from_scratch
                          ? std::max<double>(kPaperWalks * kPaperWalkLength, 2e5 / input.nodes)
                          : 100 * (1 + bias);
  if (options.is_line()) {
    // An input of LINE has one pair, where one of a walk has about ten.
    choose(options.epochs, whole((from_scratch ? 5 : 1) * work * input.nodes / input.arcs, 1, 1e4));
  } else if (supplied) {
    choose(options.window, 10);
    choose(options.epochs, whole(work * input.nodes / input.positions, 1, 1000));
  } else {
    const bool classic = paper || from_scratch;
    choose(options.window, classic ? 10 : whole(20 / std::sqrt(input.degree), 2, 10));
    choose(options.walk_length,
           classic ? kPaperWalkLength : std::max<std::int64_t>(20, 2 * settled(options.window)));
    const double length = settled(options.walk_length);
    const double cut_short =
        std::min(length, input.reach * std::max(1.0, length / kPaperWalkLength));
    const double walked = from_scratch ? cut_short : length;
    choose(options.num_walks, paper ? kPaperWalks : whole(work / walked, 1, 1e4));
    choose(options.epochs, 1);
  }
  // A walk in a sparse graph repeats its pairs, and a tile adds the repeats up into one step.
  // So does one that p and q keep stepping back: `onward` is how much less often it moves on.
  const double odds = options.p / options.q;
  const double onward = input.degree * odds / (1 + std::max(input.degree - 1, 0.0) * odds);
  const double for_walks = std::min(0.004 * std::sqrt(input.degree), 0.035) *
                           std::pow(std::clamp(onward, 0.1, 1.0), 0.75);
  const double at_scratch = options.is_line() ? 0.025 : for_walks;
  choose(options.lr, paper ? 0.025 : from_scratch ? at_scratch : 0.01 * (1 + bias));
  return options;
}

// λ for reg="auto": a penalty per pair that falls as one over the degree. `pairs_per_node` is for
// an epoch. For LINE on an undirected graph without weights, this is the paper's 0.5.
inline double choose_reg(const TrainOptions& options, double degree, double pairs_per_node) {
  return (options.is_line() ? 0.5 : 0.15) * pairs_per_node / degree;
}

}  // namespace netemb
