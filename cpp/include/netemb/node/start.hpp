// The tables that SGNS starts from.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "netemb/base/digest.hpp"
#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/matching.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/placement.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/node/state.hpp"

namespace netemb {

// Small random inputs. The textbook's, as in word2vec, are within 0.5 / dim.
inline void start_at_random(TrainState& state, bool textbook, std::uint64_t seed, int threads) {
  const auto dim = static_cast<float>(state.inputs.cols());
  const float reach = textbook ? 0.5F / dim : 0.1F / std::sqrt(dim);
  for_rows(threads, state.inputs.rows(), [&](std::size_t row) {
    randomise(state.inputs[row], reach, Random(subseed(seed, Stream::kStart, row)));
  });
}

// Starts the outputs as a copy of the inputs. At the optimum strangers score well below zero, which
// takes a direction in which inputs and outputs are opposed. SGNS would upset the rest while it
// built one, so the last column is given to it, with the values ±`offset`.
inline void mirror_inputs(TrainState& state, float offset, int threads) {
  constexpr std::size_t kFewestToSpare = 8;
  for_rows(threads, state.inputs.rows(), [&](std::size_t row) {
    std::ranges::copy(state.inputs[row], state.outputs.row(row));
    if (state.inputs.cols() < kFewestToSpare) return;
    state.inputs[row].back() = offset;
    state.outputs[row].back() = -offset;
  });
}

// Scales the spectral vectors in `inputs` to about the length they have at the optimum.
inline void start_from_spectral(TrainState& state, double degree, bool one_table, int threads) {
  const float length = 3.5 * std::pow(degree, -0.25);  // neighbours in a dense graph are less alike
  set_lengths(state.inputs, length, threads);
  if (!one_table) mirror_inputs(state, 0.95 * std::sqrt(length), threads);
}

// Earlier vectors to start from, matched to the nodes of a run.
class WarmStart {
 public:
  // With `freeze`, the nodes of `only`, or else all that `given` has, keep their vectors.
  WarmStart(const Embedding& given, const Ids& ids, bool freeze, const Ids* only)
      : given_(given),
        rows_(match_some_rows(ids, *given.ids, "init: the input")),
        known_(ids.size()) {
    // A zero vector has no gradient to give, and stands for a node that was isolated.
    for (std::size_t row = 0; row < ids.size(); ++row)
      known_[row] = std::ranges::any_of(vector(row), [](float x) { return x != 0; });
    if (!freeze) return;
    frozen_.resize(ids.size());
    const MatchedRows named = only != nullptr ? match_rows(ids, *only) : rows_;
    for (std::size_t row = 0; row < ids.size(); ++row) frozen_[row] = named[row] && rows_[row];
  }

  // Empty if no row is.
  const std::vector<bool>& frozen() const { return frozen_; }

  // Lays the columns from `first_column` on over a random start. A node that has none starts among
  // its neighbours, if there is a `graph`.
  void begin(Matrix& inputs, std::size_t first_column, const Adjacency* graph, int threads,
             Progress& progress) const {
    copy(known_, inputs, first_column);
    std::vector<NodeId> rows;
    MatchedRows own_rows(known_.size());
    for (NodeId row = 0; row < known_.size(); ++row) {
      if (known_[row]) own_rows[row] = rows.emplace_back(row);
    }
    if (graph == nullptr || rows.empty()) return;
    const std::vector<std::uint32_t> degrees = degrees_of(*graph);
    const Placement placement(*graph, own_rows, {inputs, rows, degrees});
    placement.write([&](std::size_t i) { return inputs.row(placement.new_nodes()[i]); }, threads,
                    progress);
  }

  // Puts the frozen rows back, after smoothing or scaling.
  void restore(Matrix& vectors) const { copy(frozen_, vectors, 0); }

  void add_to(Digest& digest) const {
    digest.add(given_.ids->bytes);
    for (std::size_t row = 0; row < given_.vectors.rows(); ++row) digest.add(given_.vectors[row]);
    digest.add(std::vector<std::uint8_t>(frozen_.begin(), frozen_.end()));
  }

 private:
  std::span<const float> vector(std::size_t row) const {
    const std::optional<NodeId> source = rows_[row];
    return source ? given_.vectors[*source] : std::span<const float>();
  }

  void copy(const std::vector<bool>& which, Matrix& to, std::size_t first_column) const {
    for (std::size_t row = 0; row < which.size(); ++row) {
      if (which[row]) std::ranges::copy(vector(row).subspan(first_column, to.cols()), to.row(row));
    }
  }

  const Embedding& given_;
  MatchedRows rows_;
  std::vector<bool> known_;
  std::vector<bool> frozen_;
};

}  // namespace netemb
