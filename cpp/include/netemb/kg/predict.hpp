// Scores and the likeliest answers. Higher is likelier.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/kg/facts.hpp"
#include "netemb/kg/scanner.hpp"

namespace netemb::kg {

// Writes a row per query to `out`, with a score per entity. The queries' answers are ignored.
inline void score_entities(const Parameters& parameters, std::span<const Query> queries,
                           std::span<float> out, int threads, Progress& progress) {
  const std::size_t entities = parameters.tables[kEntities].rows();
  const auto copy = [&](Scanner& scanner, std::span<const std::size_t> places) {
    scanner.scan(nullptr, [&](const ScoreBlock& block) {
      for (std::size_t i = block.first_query; i < block.first_query + block.queries; ++i) {
        for (std::size_t j = block.first_entity; j < block.first_entity + block.entities; ++j)
          out[places[i] * entities + j] = block.at(i, j);
      }
    });
  };
  for_each_group(parameters, queries, threads, progress, "scoring", copy);
}

// The score of each query's answer.
inline std::vector<float> score_answers(const Parameters& parameters,
                                        std::span<const Query> queries, int threads,
                                        Progress& progress) {
  std::vector<float> scores(queries.size());
  const auto copy = [&](Scanner& scanner, std::span<const std::size_t> places) {
    const std::vector<float> found = scanner.answer_scores();
    for (std::size_t i = 0; i < places.size(); ++i) scores[places[i]] = found[i];
  };
  for_each_group(parameters, queries, threads, progress, "scoring", copy);
  return scores;
}

struct Prediction {
  NodeId entity;
  float score;
};

// For each query the best k entities, best first, without its answers in `filter` unless that is
// null. Ties go to the earlier entity.
inline std::vector<std::vector<Prediction>> predict(const Parameters& parameters,
                                                    std::span<const Query> queries, std::size_t k,
                                                    const Facts* filter, int threads,
                                                    Progress& progress) {
  std::vector<std::vector<Prediction>> answers(queries.size());
  const auto better = [](const Prediction& a, const Prediction& b) {
    return a.score > b.score || (a.score == b.score && a.entity < b.entity);
  };
  const auto choose = [&](Scanner& scanner, std::span<const std::size_t> places) {
    scanner.scan(filter, [&](const ScoreBlock& block) {
      for (std::size_t i = block.first_query; i < block.first_query + block.queries; ++i) {
        std::vector<Prediction>& heap = answers[places[i]];
        float bar = heap.size() == k ? heap.front().score : kernels::kMasked;
        for (std::size_t j = block.first_entity; j < block.first_entity + block.entities; ++j) {
          if (!(block.at(i, j) > bar)) continue;
          heap.push_back({static_cast<NodeId>(j), block.at(i, j)});
          std::ranges::push_heap(heap, better);
          if (heap.size() > k) {
            std::ranges::pop_heap(heap, better);
            heap.pop_back();
          }
          if (heap.size() == k) bar = heap.front().score;
        }
      }
    });
    for (const std::size_t place : places) std::ranges::sort_heap(answers[place], better);
  };
  if (k > 0) for_each_group(parameters, queries, threads, progress, "predicting", choose);
  return answers;
}

}  // namespace netemb::kg
