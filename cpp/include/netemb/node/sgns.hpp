// The SGNS trainer: runs a procedure over the epochs of a sampler, from wherever the state stands.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>

#include "netemb/base/error.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/batched.hpp"
#include "netemb/node/degree_groups.hpp"
#include "netemb/node/procedure.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/node/state.hpp"
#include "netemb/node/textbook.hpp"

namespace netemb {

inline void train_sgns(const SgnsJob& job, bool textbook, TrainState& state, SafePoints& points,
                       const DegreeGroups* groups = nullptr) {
  std::unique_ptr<Procedure> procedure;
  if (textbook) {
    procedure = std::make_unique<TextbookProcedure>(job, state.inputs.cols());
  } else {
    procedure = std::make_unique<BatchedProcedure>(job, state.inputs.cols());
  }
  const kernels::Table table{{state.inputs.row(0), state.outputs.row(0)}, state.inputs.stride()};
  const std::uint64_t chunks = procedure->chunks();
  const auto pairs_done = [&] {
    return static_cast<std::uint64_t>(job.objective.pairs *
                                      (state.epoch + static_cast<double>(state.chunk) / chunks));
  };
  const auto check = [&](double figure) {
    if (std::isfinite(figure)) return;
    throw DivergenceError("training diverged in epoch ", state.epoch + 1, ": lr ", job.rate.initial,
                          " is too high");
  };

  points.begin(
      state,
      {"training", "pairs", static_cast<std::uint64_t>(job.objective.pairs * job.rate.epochs)},
      pairs_done());
  while (state.epoch < job.rate.epochs) {
    const std::uint64_t end = std::min(chunks, state.chunk + procedure->run_length());
    procedure->run(table, state.epoch, state.chunk, end, state.tally);
    check(state.tally.loss);
    state.chunk = end;
    if (end == chunks) {
      state.history.push_back({state.tally.loss / std::max(state.tally.pairs, 1.0),
                               mean_norm(state.inputs, job.threads)});
      check(state.history.back().mean_norm);
      if (groups != nullptr) state.history.back().by_degree = groups->measure(table);
      ++state.epoch;
      state.chunk = 0;
      state.tally = {};
    }
    points.reach(state, pairs_done());
  }
}

}  // namespace netemb
