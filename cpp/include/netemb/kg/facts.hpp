// A triple poses two queries: its tail, given its head, and its head, given its tail. Facts is the
// set of known answers to each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "netemb/graph/triples.hpp"

namespace netemb::kg {

struct Query {
  NodeId anchor;  // the entity that is given
  NodeId link;    // the relation if the tail is wanted, else that plus the number of relations
  NodeId answer;

  auto operator<=>(const Query&) const = default;
};

inline Query tail_query(const Triple& triple) {
  return {triple.head, triple.relation, triple.tail};
}

inline Query head_query(const Triple& triple, std::size_t relations) {
  return {triple.tail, static_cast<NodeId>(triple.relation + relations), triple.head};
}

class Facts {
 public:
  // Repeats count once, and triples with unseen ids not at all.
  Facts(std::span<const Triple> triples, std::size_t entities, std::size_t relations)
      : relations_(relations), offsets_(entities + 1) {
    const auto each_query = [&](const auto& visit) {
      for (const Triple& triple : triples) {
        if (!is_seen(triple)) continue;
        visit(tail_query(triple));
        visit(head_query(triple, relations));
      }
    };
    each_query([&](const Query& query) { ++offsets_[query.anchor]; });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    queries_.resize(offsets_.back());
    each_query([&](const Query& query) { queries_[--offsets_[query.anchor]] = query; });

    auto kept = queries_.begin();
    for (std::size_t anchor = 0; anchor < entities; ++anchor) {
      const auto own = std::span(queries_).subspan(offsets_[anchor], degree(anchor));
      std::ranges::sort(own);
      offsets_[anchor] = kept - queries_.begin();
      for (const Query query : own) {
        if (kept == queries_.begin() || kept[-1] != query) *kept++ = query;
      }
    }
    queries_.erase(kept, queries_.end());
    offsets_.back() = queries_.size();
  }

  // Both queries of every triple, sorted.
  std::span<const Query> queries() const { return queries_; }

  std::size_t entities() const { return offsets_.size() - 1; }
  std::size_t relations() const { return relations_; }
  std::size_t triples() const { return queries_.size() / 2; }
  std::size_t degree(std::size_t entity) const { return offsets_[entity + 1] - offsets_[entity]; }

  // The facts with the query's anchor and link, sorted by answer.
  std::span<const Query> answers(const Query& query) const {
    const auto own = queries().subspan(offsets_[query.anchor], degree(query.anchor));
    return std::ranges::equal_range(own, query.link, {}, &Query::link);
  }

 private:
  std::size_t relations_;
  std::vector<std::size_t> offsets_;  // by anchor
  std::vector<Query> queries_;
};

}  // namespace netemb::kg
