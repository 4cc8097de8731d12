// Filtered ranking (Bordes et al., 2013): where the true head and the true tail of each triple come
// among all entities, once the other true answers are left out. Ties share their mean rank.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/kg/facts.hpp"
#include "netemb/kg/scanner.hpp"

namespace netemb::kg {

// Two per triple, its head's and its tail's; both infinite if it has an unseen id. `truths` must
// hold the triples themselves.
inline std::vector<double> filtered_ranks(const Parameters& parameters,
                                          std::span<const Triple> triples, const Facts& truths,
                                          int threads, Progress& progress, const char* stage) {
  std::vector<Query> queries;
  std::vector<std::size_t> slots;
  for (std::size_t i = 0; i < triples.size(); ++i) {
    if (!is_seen(triples[i])) continue;
    queries.insert(queries.end(),
                   {head_query(triples[i], parameters.relations), tail_query(triples[i])});
    slots.insert(slots.end(), {2 * i, 2 * i + 1});
  }
  std::vector<double> ranks(2 * triples.size(), std::numeric_limits<double>::infinity());
  const auto count_rivals = kernels::active().triples->count_rivals;
  const auto rank = [&](Scanner& scanner, std::span<const std::size_t> places) {
    const std::vector<float> answers = scanner.answer_scores();
    std::vector<std::uint32_t> rivals(answers.size());
    scanner.scan(&truths, [&](const ScoreBlock& block) {
      count_rivals(block.scores, block.entities, &answers[block.first_query],
                   &rivals[block.first_query]);
    });
    for (std::size_t i = 0; i < places.size(); ++i) ranks[slots[places[i]]] = 1 + rivals[i] / 2.0;
  };
  for_each_group(parameters, queries, threads, progress, stage, rank);
  return ranks;
}

enum class Side : std::uint8_t { kHeads, kTails, kBoth };

struct Metrics {
  static constexpr std::array<int, 3> kCutoffs{1, 3, 10};

  double mrr = 0;
  double mean_rank = 0;
  std::array<double, kCutoffs.size()> hits{};
};

// A miss adds nothing to the MRR or the hits, and counts as the last of the entities in the mean.
inline Metrics measure_ranks(std::span<const double> ranks, Side side, std::size_t entities) {
  const std::size_t step = side == Side::kBoth ? 1 : 2;
  Metrics metrics;
  for (std::size_t i = side == Side::kTails ? 1 : 0; i < ranks.size(); i += step) {
    metrics.mrr += 1 / ranks[i];
    metrics.mean_rank += std::min<double>(ranks[i], entities);
    for (std::size_t k = 0; k < metrics.hits.size(); ++k)
      metrics.hits[k] += ranks[i] <= Metrics::kCutoffs[k] ? 1 : 0;
  }
  const double count = static_cast<double>(ranks.size()) / step;
  metrics.mrr /= count;
  metrics.mean_rank /= count;
  for (double& hits : metrics.hits) hits /= count;
  return metrics;
}

// Validation or test triples in the training triples' numbering.
inline std::vector<Triple> held_out_rows(const Triples& triples, const Ids& entities,
                                         const Ids& relations) {
  std::vector<Triple> rows = renumbered(triples, entities, relations);
  if (std::ranges::none_of(rows, is_seen)) {
    throw InputError("every held-out triple has an id that the training triples lack; check the ",
                     "ids and the order of the columns");
  }
  constexpr std::ptrdiff_t kFewestToTell = 100;
  const auto strangers = std::ranges::count(rows, kUnseen, &Triple::relation);
  if (strangers >= kFewestToTell && 2 * strangers > std::ssize(rows)) {
    throw InputError("most held-out triples have a relation that the training triples lack; check ",
                     "the order of the columns");
  }
  return rows;
}

struct Evaluation {
  std::vector<double> ranks;  // as from filtered_ranks
  std::size_t unseen;         // triples with an entity or a relation that the model lacks
  std::size_t known;          // triples that it was trained or validated on
  Metrics both;
  Metrics heads;
  Metrics tails;
};

// Leaves out the answers that the model knows, those in `test`, and those in `more`.
inline Evaluation evaluate(const Model& model, const Triples& test, std::span<const Triples> more,
                           int threads, Progress& progress) {
  const std::vector<Triple> triples = held_out_rows(test, *model.entities, *model.relations);
  const std::size_t seen = std::ranges::count_if(triples, is_seen);
  const Facts learnt(model.known, model.entities->size(), model.relations->size());
  const std::size_t known = std::ranges::count_if(triples, [&](const Triple& triple) {
    return is_seen(triple) &&
           std::ranges::binary_search(learnt.answers(tail_query(triple)), tail_query(triple));
  });
  std::vector<Triple> truths = model.known;
  truths.insert(truths.end(), triples.begin(), triples.end());
  for (const Triples& others : more) {
    const std::vector<Triple> rows = renumbered(others, *model.entities, *model.relations);
    truths.insert(truths.end(), rows.begin(), rows.end());
  }
  const std::size_t entities = model.entities->size();
  const std::vector<double> ranks =
      filtered_ranks(model.parameters, triples, Facts(truths, entities, model.relations->size()),
                     threads, progress, "ranking");
  return {ranks,
          triples.size() - seen,
          known,
          measure_ranks(ranks, Side::kBoth, entities),
          measure_ranks(ranks, Side::kHeads, entities),
          measure_ranks(ranks, Side::kTails, entities)};
}

}  // namespace netemb::kg
