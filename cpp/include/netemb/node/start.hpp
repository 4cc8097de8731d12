// The tables that SGNS starts from.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/propagation.hpp"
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

// For each row of `ids`, its row in `given`, if any. Throws if there is none at all.
inline std::vector<std::optional<NodeId>> match_rows(const Ids& ids, const Ids& given) {
  const IdIndex index(given);
  std::vector<std::optional<NodeId>> rows(ids.size());
  bool any = false;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const int side = ids.sides.empty() ? 0 : ids.sides[row];
    // Exported vectors of a bipartite graph carry the side in their ids.
    rows[row] = given.sides.empty() && !ids.sides.empty()
                    ? index.find(ids.label(row))
                    : index.find(ids.text(row), ids.kinds[row], side);
    any = any || rows[row];
    for (const IdKind kind : {IdKind::kText, IdKind::kInteger, IdKind::kLiteral}) {
      if (rows[row] || !index.find(ids.text(row), kind, side) || kind == ids.kinds[row]) continue;
      throw InputError("init: the id ", ids.text(row),
                       " of the start and of the input match only as text; ",
                       "convert one of them to the other's type");
    }
  }
  if (!any) throw InputError("init: the start has none of the input's ids");
  return rows;
}

// Lays the columns of `given` from `first_column` over a random start. A node that it lacks starts
// among its neighbours, if there is a `graph`.
inline void start_from_vectors(TrainState& state, const Embedding& given, std::size_t first_column,
                               const Ids& ids, const Adjacency* graph) {
  const auto rows = match_rows(ids, *given.ids);
  std::vector<bool> known(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::optional<NodeId> source = rows[row];
    if (!source) continue;
    const auto vector = given.vectors[*source].subspan(first_column, state.inputs.cols());
    // A zero vector has no gradient to give, and stands for a node that was isolated.
    known[row] = std::ranges::any_of(vector, [](float x) { return x != 0; });
    if (known[row]) std::ranges::copy(vector, state.inputs.row(row));
  }
  if (graph != nullptr) fill_from_neighbours(*graph, known, state.inputs);
}

}  // namespace netemb
