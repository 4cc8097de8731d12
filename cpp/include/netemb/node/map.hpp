// A two-dimensional map of vectors, after LargeVis (Tang et al., 2016) and UMAP (McInnes et al.,
// 2018): a point is drawn to its nearest neighbours, and pushed away from points drawn at random.
// Each round moves every point by the places of the round before, so threads change nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graph/undirected.hpp"
#include "netemb/node/rows.hpp"
#include "netemb/node/similar.hpp"

namespace netemb {

struct Point {
  float x;
  float y;
};

// Joins each row to its nearest, with weights that fall by rank.
inline Adjacency neighbour_graph(const Matrix& vectors, int threads, Progress& progress) {
  constexpr std::size_t kNeighbours = 12;
  std::vector<NodeId> rows(vectors.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Adjacency graph;
  for (auto& nearest : most_similar(vectors, rows, kNeighbours, threads, progress)) {
    for (std::size_t rank = 0; rank < nearest.size(); ++rank)
      nearest[rank].score = 1 / (1 + 0.5F * rank);
    std::ranges::sort(nearest, {}, &Neighbour::row);
    for (const Neighbour neighbour : nearest) {
      graph.targets.push_back(neighbour.row);
      graph.weights.push_back(neighbour.score);
    }
    graph.offsets.push_back(graph.targets.size());
  }
  return undirected(graph);
}

// Moves `points`, which start with a spread of about 1, to where `graph` would have them.
inline void lay_out(const Adjacency& graph, std::vector<Point>& points, std::uint64_t seed,
                    int threads, Progress& progress) {
  constexpr std::uint64_t kRounds = 600;
  constexpr int kStrangers = 8;
  constexpr float kPush = 1.5;
  constexpr float kMomentum = 0.8;
  std::vector<Point> next(points.size());
  std::vector<Point> speeds(points.size());
  progress.begin({"laying out", "rounds", kRounds});
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    const float done = static_cast<float>(round) / kRounds;
    const float push = kPush * std::min(1.0F, 0.1F + 3 * done);  // groups gather before they spread
    const float rate = 1 - done;
    const std::uint64_t round_seed = subseed(seed, round);
    for_rows(threads, points.size(), [&](std::size_t row) {
      const Point own = points[row];
      Point force{};
      float strength = 0;
      const auto add = [&](Point other, const auto& pull) {
        const Point gap{other.x - own.x, other.y - own.y};
        const float factor = pull(gap.x * gap.x + gap.y * gap.y);
        force = {force.x + factor * gap.x, force.y + factor * gap.y};
      };
      for (auto arc = graph.offsets[row]; arc < graph.offsets[row + 1]; ++arc) {
        strength += graph.weights[arc];
        add(points[graph.targets[arc]],
            [&](float square) { return graph.weights[arc] / (1 + square); });
      }
      Random random(mix(round_seed + row));
      for (int i = 0; i < kStrangers; ++i) {
        add(points[random.below(points.size())],
            [&](float square) { return -push / ((0.05F + square) * (1 + square)); });
      }
      const float step = rate / (1 + strength);
      Point& speed = speeds[row];
      speed = {kMomentum * speed.x + step * force.x, kMomentum * speed.y + step * force.y};
      next[row] = {own.x + speed.x, own.y + speed.y};
    });
    std::swap(points, next);
    progress.update(round + 1);
  }
}

}  // namespace netemb
