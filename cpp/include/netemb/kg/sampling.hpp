// What a tile trains on: some queries, and a pool of negatives that they share. Both are functions
// of the seed and the tile's place in the run, so any thread can make any tile.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/kg/facts.hpp"

namespace netemb::kg {

// First elements of the paths under a seed.
enum class Draw : std::uint8_t { kStart, kTileOrder, kQueryOrder, kTile, kDropout, kValidation };

// Deals the queries into tiles, afresh for each epoch.
class Dealer {
 public:
  // With `by_link`, the queries of a tile have one relation and one direction.
  Dealer(const Facts& facts, std::size_t tile_size, bool by_link, std::uint64_t seed)
      : queries_(facts.queries()), seed_(seed) {
    if (by_link) {
      sorted_.assign(queries_.begin(), queries_.end());
      std::ranges::stable_sort(sorted_, {}, &Query::link);
      queries_ = sorted_;
    }
    for (std::size_t begin = 0, size = 0; begin < queries_.size(); begin += size) {
      const auto rest = queries_.subspan(begin);
      size = by_link ? std::ranges::equal_range(rest, rest[0].link, {}, &Query::link).size()
                     : rest.size();
      for (std::size_t at = 0; at < size; at += tile_size)
        hands_.push_back({begin, size, at, std::min(size, at + tile_size)});
    }
  }

  Dealer(const Dealer&) = delete;
  Dealer& operator=(const Dealer&) = delete;

  std::size_t tiles() const { return hands_.size(); }

  void deal(std::size_t epoch, std::size_t tile, std::vector<Query>& out) const {
    const Hand& hand = hands_[shuffled(tile, tiles(), subseed(seed_, Draw::kTileOrder, epoch))];
    const std::uint64_t order = subseed(seed_, Draw::kQueryOrder, epoch, hand.deck);
    out.clear();
    for (std::size_t at = hand.begin; at < hand.end; ++at)
      out.push_back(queries_[hand.deck + shuffled(at, hand.deck_size, order)]);
  }

 private:
  // Places [begin, end) in a shuffle of the `deck_size` queries from `deck` on.
  struct Hand {
    std::size_t deck;
    std::size_t deck_size;
    std::size_t begin;
    std::size_t end;
  };

  std::span<const Query> queries_;
  std::vector<Query> sorted_;
  std::vector<Hand> hands_;
  std::uint64_t seed_;
};

struct Pool {
  std::vector<NodeId> entities;  // sorted, each once
  std::vector<float> weights;
};

// Draws `size` negatives, some uniformly and some by degree, since well-connected entities are the
// likeliest rivals. Each weight is the number of entities that its negative stands for, so the
// softmax estimates the one over all entities. A small graph gives all its entities instead.
inline void draw_pool(const Facts& facts, std::size_t size, Random& random, Pool& pool) {
  constexpr double kByDegree = 0.5;
  const std::size_t entities = facts.entities();
  auto& [drawn, weights] = pool;
  drawn.resize(std::min(size, entities));
  if (size >= entities) {
    std::iota(drawn.begin(), drawn.end(), 0);
    weights.assign(entities, 1);
    return;
  }
  const std::span<const Query> queries = facts.queries();
  for (NodeId& entity : drawn) {
    entity = random.uniform() < kByDegree ? queries[random.below(queries.size())].anchor
                                          : random.below(entities);
  }
  std::ranges::sort(drawn);
  const double per_degree = kByDegree * entities / queries.size();
  const double scale = static_cast<double>(entities) / size;
  weights.clear();
  for (std::size_t i = 0; i < size; ++i) {
    if (i == 0 || drawn[i] != drawn[i - 1]) weights.push_back(0);
    weights.back() += scale / (1 - kByDegree + per_degree * facts.degree(drawn[i]));
  }
  drawn.erase(std::ranges::unique(drawn).begin(), drawn.end());
}

}  // namespace netemb::kg
