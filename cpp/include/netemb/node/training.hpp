// A whole run: the start, SGNS, the nodes that SGNS never saw, and smoothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "netemb/graph/graph.hpp"
#include "netemb/node/defaults.hpp"
#include "netemb/node/input.hpp"
#include "netemb/node/options.hpp"
#include "netemb/node/propagation.hpp"
#include "netemb/node/sgns.hpp"
#include "netemb/node/spectral.hpp"
#include "netemb/node/start.hpp"
#include "netemb/node/state.hpp"

namespace netemb {

class Training {
 public:
  // `chosen` comes from choose_options. `start` holds the vectors that its `init` names, if any.
  // Unless `repeatable`, the textbook procedure may use several threads.
  Training(const TrainingInput& input, const TrainOptions& chosen, const WarmStart* start,
           bool repeatable, SafePoints& points)
      : input_(input), options_(chosen), start_(start), repeatable_(repeatable), points_(points) {}

  // Goes on from `state`, which is empty for a new run. The history is left in it.
  Matrix run(TrainState& state) {
    const std::size_t dim = options_.dim;
    const std::uint64_t seed = settled(options_.seed);
    if (options_.order != "both") {
      train_part(state, 0, dim, options_.order == "1", seed);
      return std::move(state.inputs);
    }
    const std::size_t half = dim / 2;
    if (state.first_half.rows() == 0) {
      train_part(state, 0, half, true, seed);
      set_lengths(state.inputs, 1, threads_);
      state = {.first_half = std::move(state.inputs), .history = std::move(state.history)};
    }
    train_part(state, half, dim - half, false, subseed(seed, Stream::kSecondHalf));
    set_lengths(state.inputs, 1, threads_);
    Matrix joined(nodes_, dim);
    copy_columns(state.first_half, joined, 0, threads_);
    copy_columns(state.inputs, joined, half, threads_);
    join_histories(state.history);
    return joined;
  }

  struct Penalty {
    double reg;       // λ, given or chosen
    double per_pair;  // what it amounts to for a node of average frequency
  };

  // Known once `run` has counted the pairs.
  Penalty penalty() const { return penalty_; }

 private:
  // An epoch of both orders has the mean of their losses and norms.
  static void join_histories(std::vector<EpochStats>& history) {
    const auto average = [](auto& first, const auto& second) {
      first.loss = (first.loss + second.loss) / 2;
      first.mean_norm = (first.mean_norm + second.mean_norm) / 2;
    };
    const std::size_t epochs = history.size() / 2;
    for (std::size_t i = 0; i < epochs; ++i) {
      average(history[i], history[epochs + i]);
      for (std::size_t group = 0; group < history[i].by_degree.size(); ++group)
        average(history[i].by_degree[group], history[epochs + i].by_degree.at(group));
    }
    history.resize(epochs);
  }

  // Trains `dim` columns of the result, from `first_column` on, into state.inputs.
  void train_part(TrainState& state, std::size_t first_column, std::size_t dim, bool one_table,
                  std::uint64_t seed) {
    if (state.inputs.rows() == 0) state.inputs = Matrix(nodes_, dim);
    if (state.outputs.rows() == 0) state.outputs = Matrix(nodes_, dim);
    if (options_.init == "spectral") find_spectral(state, seed);
    if (options_.is_spectral()) {
      points_.last(state);
      set_lengths(state.inputs, 1, threads_);
    } else {
      if (state.epoch < 0) prepare_tables(state, first_column, one_table, seed);
      learn(state, one_table, seed);
    }
    if (const Adjacency* graph = input_.undirected()) {
      smooth(*graph, state.inputs, state.outputs, settled(options_.smooth), threads_,
             points_.after());
    }
    state.outputs = {};
  }

  void find_spectral(TrainState& state, std::uint64_t seed) {
    const std::int64_t rounds = SpectralIteration::rounds(nodes_);
    if (state.rounds == rounds) return;
    SpectralIteration iteration(*input_.undirected(), state.inputs, state.outputs, seed, threads_,
                                points_.between());
    if (state.rounds == 0) iteration.start();
    points_.begin(state, {"spectral", "rounds", static_cast<std::uint64_t>(rounds)}, state.rounds);
    while (state.rounds < rounds) {
      iteration.round(state.rounds++);
      points_.reach(state, state.rounds);
    }
  }

  void prepare_tables(TrainState& state, std::size_t first_column, bool one_table,
                      std::uint64_t seed) const {
    if (options_.init == "spectral") {
      start_from_spectral(state, input_.statistics().degree, one_table, threads_);
    } else {
      start_at_random(state, options_.is_paper(), seed, threads_);
      if (start_ != nullptr) {
        start_->begin(state.inputs, first_column, input_.undirected(), threads_, points_.between());
      } else if (!options_.is_paper() && !one_table) {
        mirror_inputs(state, 1, threads_);
      }
    }
    state.epoch = 0;
  }

  void learn(TrainState& state, bool one_table, std::uint64_t seed) {
    const auto sampler = input_.sampler(options_, seed, threads_);
    Frequencies frequencies;
    points_.guard(
        state, [&](Progress& progress) { frequencies = sampler->frequencies(threads_, progress); });
    const double pairs_per_node =
        std::accumulate(frequencies.input.begin(), frequencies.input.end(), 0.0) /
        std::ranges::count_if(frequencies.noise, [](double count) { return count > 0; });
    const double reg =
        options_.reg.value_or(choose_reg(options_, input_.statistics().degree, pairs_per_node));
    penalty_ = {reg, reg / pairs_per_node};
    Objective objective(std::exchange(frequencies, {}), options_.negatives, reg, one_table);
    if (start_ != nullptr) objective.frozen = start_->frozen();
    const LearningRate rate{settled(options_.lr), options_.lr_schedule == "linear",
                            settled(options_.epochs)};
    const bool textbook = options_.is_paper();
    const SgnsJob job{*sampler, objective, rate, seed, textbook && repeatable_ ? 1 : threads_};
    const auto groups =
        options_.by_degree ? std::make_unique<DegreeGroups>(*input_.undirected(), job) : nullptr;
    train_sgns(job, textbook, state, points_, groups.get());
    points_.last(state);

    // A node that was likely never an input takes its neighbours' mean, and never keeps a random
    // start. One with no neighbour is zero.
    std::vector<bool> trained(nodes_);
    for (std::size_t node = 0; node < nodes_; ++node) {
      trained[node] = objective.uses[node] * rate.epochs >= 0.5;
      if (!trained[node] && options_.init == "random") std::ranges::fill(state.inputs[node], 0.0F);
    }
    const Adjacency* graph = input_.undirected();
    if (graph != nullptr) fill_from_neighbours(*graph, trained, state.inputs);
    for (std::size_t node = 0; node < nodes_; ++node) {
      if (graph != nullptr ? graph->degree(node) == 0 : !trained[node])
        std::ranges::fill(state.inputs[node], 0.0F);
    }
  }

  const TrainingInput& input_;
  const TrainOptions& options_;
  const WarmStart* start_;
  bool repeatable_;
  SafePoints& points_;
  std::size_t nodes_ = input_.ids()->size();
  int threads_ = thread_count(options_.threads);
  Penalty penalty_{};
};

}  // namespace netemb
