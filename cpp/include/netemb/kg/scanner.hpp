// Scores groups of queries against every entity, a block at a time, so that ranks and predictions
// need no matrix of all scores. A score has the same bits however it is asked for.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/kernels/triples.hpp"
#include "netemb/kg/facts.hpp"
#include "netemb/kg/model.hpp"

namespace netemb::kg {

// The scores of some of a group's queries for some entities.
struct ScoreBlock {
  std::size_t first_query;  // within the group
  std::size_t queries;
  std::size_t first_entity;
  std::size_t entities;
  float* scores;

  float& at(std::size_t query, std::size_t entity) const {
    return scores[(entity - first_entity) * kernels::kPanel + query - first_query];
  }
};

class Scanner {
 public:
  // For groups of up to `capacity` queries.
  Scanner(const Parameters& parameters, std::size_t capacity, Progress& progress)
      : parameters_(parameters),
        kernels_(*kernels::active().triples),
        progress_(progress),
        panels_((capacity + kPanel - 1) / kPanel),
        gathered_(kPanel, parameters.dim),
        projected_(scratch_rows(parameters.scoring->projects ? kChunk : 0, parameters.width())),
        vectors_(scratch_rows(panels_ * kPanel, parameters.width())),
        columns_(panels_ * parameters.width(), kPanel),
        scores_(kChunk, kPanel),
        query_norms_(panels_ * kPanel) {}

  // Starts on a group. If the model projects, its queries must have one link.
  void load(std::span<const Query> queries) {
    queries_ = queries;
    for (std::size_t first = 0; first < queries.size(); first += kPanel) {
      const kernels::InputRows anchors = gather(first, &Query::anchor);
      for (std::size_t i = 0; i < anchors.count; ++i) {
        parameters_.scoring->query(
            parameters_.operands(anchors.data + i * anchors.stride, queries[first + i].link),
            vectors_.row(first + i));
      }
      kernels_.prepare(panel(first));
    }
  }

  // The score of each query's answer, padded to whole panels.
  std::vector<float> answer_scores() {
    std::vector<float> scores(panels_ * kPanel);
    for (std::size_t first = 0; first < queries_.size(); first += kPanel) {
      const kernels::InputRows answers = gather(first, &Query::answer);
      kernels_.score(panel(first), with_norms(answers), scores_.row(0));
      for (std::size_t i = 0; i < answers.count; ++i) scores[first + i] = scores_.row(i)[i];
    }
    return scores;
  }

  // Calls visit(block) until every query has met every entity, in order. A query's answers in
  // `filter`, unless that is null, have the score kMasked.
  template <class Visit>
  void scan(const Facts* filter, const Visit& visit) {
    std::vector<std::span<const Query>> hidden(queries_.size());  // the answers still to come
    for (std::size_t i = 0; i < queries_.size() && filter != nullptr; ++i)
      hidden[i] = filter->answers(queries_[i]);
    const Matrix& table = parameters_.tables[kEntities];
    for (std::size_t begin = 0; begin < table.rows(); begin += kChunk) {
      const std::size_t count = std::min(kChunk, table.rows() - begin);
      const kernels::Candidates candidates = with_norms(placed(input(table, begin, count)));
      for (std::size_t first = 0; first < queries_.size(); first += kPanel) {
        const kernels::Panel asking = panel(first);
        kernels_.score(asking, candidates, scores_.row(0));
        const ScoreBlock block{first, asking.queries.count, begin, count, scores_.row(0)};
        for (std::size_t query = first; query < first + block.queries; ++query) {
          std::span<const Query>& rest = hidden[query];
          for (; !rest.empty() && rest[0].answer < begin + count; rest = rest.subspan(1))
            block.at(query, rest[0].answer) = kernels::kMasked;
        }
        visit(block);
      }
      progress_.poll();
    }
  }

 private:
  static constexpr std::size_t kPanel = kernels::kPanel;
  static constexpr std::size_t kChunk = 240;  // entities

  kernels::Panel panel(std::size_t first) {
    return {parameters_.measure, parameters_.width(),
            input(vectors_, first, std::min(kPanel, queries_.size() - first)),
            columns_.row(first / kPanel * parameters_.width()), &query_norms_[first]};
  }

  // In the relation's space.
  kernels::InputRows placed(kernels::InputRows entities) {
    if (!parameters_.scoring->projects) return entities;
    parameters_.project(kernels_, entities, queries_[0].link, projected_);
    return input(projected_, 0, entities.count);
  }

  kernels::InputRows gather(std::size_t first, NodeId Query::* end) {
    const std::size_t count = std::min(kPanel, queries_.size() - first);
    for (std::size_t i = 0; i < count; ++i)
      std::ranges::copy(parameters_.tables[kEntities][queries_[first + i].*end], gathered_.row(i));
    return placed(input(gathered_, 0, count));
  }

  kernels::Candidates with_norms(kernels::InputRows rows) {
    if (parameters_.measure != kernels::Measure::kDot)
      kernels_.norms(parameters_.measure, rows, parameters_.width(), norms_.data());
    return {rows, norms_.data()};
  }

  const Parameters& parameters_;
  const kernels::TripleKernels& kernels_;
  Progress& progress_;
  std::size_t panels_;
  std::span<const Query> queries_;
  Matrix gathered_, projected_, vectors_, columns_, scores_;
  std::vector<float> query_norms_;
  std::array<float, kChunk> norms_{};
};

// Splits the queries into groups and calls work(scanner, places) on each, with the group loaded.
// `places` are its positions in `queries`. With `stage` null, the progress is only polled.
template <class Work>
void for_each_group(const Parameters& parameters, std::span<const Query> queries, int threads,
                    Progress& progress, const char* stage, const Work& work) {
  const bool projects = parameters.scoring->projects;
  // Projecting the entities costs as much as `dim` queries, so such groups are large.
  const std::size_t capacity = std::min(queries.size(), (projects ? 16 : 2) * kernels::kPanel);
  const auto link = [&](std::size_t place) { return queries[place].link; };
  std::vector<std::size_t> places(queries.size());
  std::iota(places.begin(), places.end(), 0);
  if (projects) std::ranges::stable_sort(places, {}, link);
  std::vector<std::span<const std::size_t>> groups;
  for (std::span<const std::size_t> rest = places; !rest.empty();) {
    auto group = rest.first(std::min(capacity, rest.size()));
    if (projects) group = std::ranges::equal_range(group, link(group[0]), {}, link);
    groups.push_back(group);
    rest = rest.subspan(group.size());
  }

  if (stage != nullptr) progress.begin({stage, "queries", queries.size()});
  std::vector<std::optional<Scanner>> scanners(threads);
  std::atomic<std::size_t> done = 0;
  parallel_for(threads, groups.size(), [&](std::size_t task, int thread) {
    std::optional<Scanner>& own = scanners[thread];
    Scanner& scanner = own ? *own : own.emplace(parameters, capacity, progress);
    std::vector<Query> group;
    for (const std::size_t place : groups[task]) group.push_back(queries[place]);
    scanner.load(group);
    work(scanner, groups[task]);
    if (stage != nullptr) progress.update(done += group.size());
  });
}

}  // namespace netemb::kg
