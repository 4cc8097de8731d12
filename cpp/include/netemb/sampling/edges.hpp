// LINE's pairs (Tang et al., 2015): arcs drawn by weight, as many per epoch as the graph has.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/sampling/alias.hpp"
#include "netemb/sampling/neighbours.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

class EdgeSampler final : public Sampler {
 public:
  // Each `run` successive arcs share their source, which leaves every arc's chance as it is and
  // spares the trainer that row's traffic.
  EdgeSampler(const Adjacency& graph, std::uint64_t run, std::uint64_t seed, int threads)
      : graph_(graph), run_(run), seed_(seed), neighbours_(graph, threads), sources_(strengths()) {}

  std::uint64_t size() const override { return graph_.num_arcs(); }
  Window window() const override { return Window(0); }

  void sample(std::uint64_t epoch, std::uint64_t begin, std::uint64_t end,
              Sequences& out) const override {
    const std::size_t count = end - begin;
    out.nodes.resize(2 * count);
    out.offsets.resize(count + 1);
    const std::uint64_t source_seed = subseed(seed_, Stream::kEdge, epoch, 0);
    const std::uint64_t target_seed = subseed(seed_, Stream::kEdge, epoch, 1);
    for (std::uint64_t item = begin, run = begin / run_; item < end; ++run) {
      Random random(mix(source_seed + run));
      const NodeId source = sources_.draw(random);
      for (; item < std::min(end, (run + 1) * run_); ++item) {
        out.nodes[2 * (item - begin)] = source;
        out.offsets[item - begin + 1] = 2 * (item - begin + 1);
      }
    }
    const auto random_of = [&](std::size_t i) { return Random(mix(target_seed + begin + i)); };
    constexpr std::size_t kAhead = 24;
    for (std::size_t i = 0; i < count; ++i) {
      if (i + 2 * kAhead < count) {
        __builtin_prefetch(&graph_.offsets[out.nodes[2 * (i + 2 * kAhead)]]);
        neighbours_.prefetch(out.nodes[2 * (i + kAhead)], random_of(i + kAhead));
      }
      Random random = random_of(i);
      out.nodes[2 * i + 1] = neighbours_.draw(out.nodes[2 * i], random);
    }
  }

  Frequencies frequencies(int /*threads*/, Progress& /*progress*/) const override {
    const std::size_t nodes = graph_.num_nodes();
    Frequencies frequencies{strengths(), std::vector<double>(nodes), std::vector<double>(nodes),
                            static_cast<double>(size()) / run_};
    for (std::uint64_t arc = 0; arc < size(); ++arc) {
      frequencies.output[graph_.targets[arc]] += graph_.weight(arc);
    }
    const double scale =
        size() / std::accumulate(frequencies.input.begin(), frequencies.input.end(), 0.0);
    for (std::size_t node = 0; node < nodes; ++node) {
      frequencies.input[node] *= scale;
      frequencies.output[node] *= scale;
      frequencies.noise[node] = frequencies.input[node] + frequencies.output[node];
    }
    return frequencies;
  }

 private:
  std::vector<double> strengths() const {
    std::vector<double> sums(graph_.num_nodes());
    for (NodeId node = 0; node < sums.size(); ++node) sums[node] = neighbours_.strength(node);
    return sums;
  }

  const Adjacency& graph_;
  std::uint64_t run_;
  std::uint64_t seed_;
  NeighbourSampler neighbours_;
  AliasTable sources_;
};

}  // namespace netemb
