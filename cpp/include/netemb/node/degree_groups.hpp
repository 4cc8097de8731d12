// The loss and the norms of nodes grouped by degree, which show whom the penalty holds back.
//
// The groups end at the 25th, 50th, 75th and 95th percentile. A group's loss is measured after each
// epoch on a fixed sample of the pairs whose input is in it, with fixed negatives.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/procedure.hpp"

namespace netemb {

class DegreeGroups {
 public:
  DegreeGroups(const Adjacency& graph, const SgnsJob& job)
      : graph_(graph), width_(2 + job.objective.negatives) {
    std::vector<std::size_t> degrees;
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (graph.degree(node) > 0) degrees.push_back(graph.degree(node));
    }
    std::ranges::sort(degrees);
    auto first = degrees.begin();
    for (const double share : {0.25, 0.5, 0.75, 0.95, 1.0}) {
      const std::size_t most = degrees[static_cast<std::size_t>(share * (degrees.size() - 1))];
      if (first == degrees.end() || most < *first) continue;
      groups_.push_back({*first, most, {}, {}});
      first = std::ranges::upper_bound(degrees, most);
    }
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (graph.degree(node) > 0) group_of(node).nodes.push_back(node);
    }
    draw_pairs(job);
  }

  std::vector<GroupStats> measure(const kernels::Table& table) const {
    const auto dot = [&](std::uint32_t a, std::uint32_t b) {
      const auto row = [&](std::uint32_t number) {
        return table.rows[number / kernels::kOutputTable] +
               number % kernels::kOutputTable * table.stride;
      };
      float value = 0;
      kernels_.row_dots(row(a), row(b), 1, table.stride, &value);
      return value;
    };
    std::vector<GroupStats> stats;
    for (const Group& group : groups_) {
      double norms = 0;
      for (const NodeId node : group.nodes) norms += std::sqrt(dot(node, node));
      double loss = 0;
      for (std::size_t at = 0; at < group.pairs.size(); at += width_) {
        for (std::size_t k = 1; k < width_; ++k) {
          const float x = dot(group.pairs[at], group.pairs[at + k]) * (k == 1 ? -1.0F : 1.0F);
          loss += std::max(x, 0.0F) + std::log(1 + std::exp(-std::abs(x)));
        }
      }
      stats.push_back({static_cast<double>(group.least), static_cast<double>(group.most),
                       loss * width_ / group.pairs.size(), norms / group.nodes.size()});
    }
    return stats;
  }

 private:
  struct Group {
    std::size_t least;
    std::size_t most;
    std::vector<NodeId> nodes;
    std::vector<std::uint32_t> pairs;  // rows: the input, the output and the negatives of each
  };

  Group& group_of(NodeId node) {
    return *std::ranges::lower_bound(groups_, graph_.degree(node), {}, &Group::most);
  }

  void draw_pairs(const SgnsJob& job) {
    constexpr std::size_t kPairsPerGroup = 1024;
    constexpr std::uint64_t kDraws = 1 << 16;
    const std::int64_t window = job.sampler.window().size();
    Random random(job.seed);
    Sequences items;
    for (std::uint64_t draws = 0; draws < kDraws; draws += items.nodes.size()) {
      const std::uint64_t item = random.below(job.sampler.size());
      job.sampler.sample(0, item, item + 1, items);
      const auto walk = items[0];
      for (std::int64_t tries = std::ssize(walk) / 4 + 1; tries-- > 0;) {
        const std::int64_t at = window == 0 ? 0 : random.below(walk.size());
        const std::int64_t step = window == 0 ? 1 : 1 + random.below(window);
        const std::int64_t other = window > 0 && random.below(2) == 0 ? at - step : at + step;
        if (other < 0 || other >= std::ssize(walk)) continue;
        if (window > 0 && random.uniform() >= job.sampler.window().weight(step)) continue;
        std::vector<std::uint32_t>& pairs = group_of(walk[at]).pairs;
        if (pairs.size() == kPairsPerGroup * width_) continue;
        pairs.insert(pairs.end(), {walk[at], walk[other] + job.objective.output_offset});
        for (std::size_t k = 2; k < width_; ++k)
          pairs.push_back(job.objective.draw_negative(random));
      }
    }
  }

  const kernels::Kernels& kernels_ = kernels::active();
  const Adjacency& graph_;
  std::size_t width_;
  std::vector<Group> groups_;
};

}  // namespace netemb
