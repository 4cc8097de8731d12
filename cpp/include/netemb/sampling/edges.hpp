// LINE's pairs (Tang et al., 2015): arcs drawn by weight, as many per epoch as the graph has.
#pragma once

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
  EdgeSampler(const Adjacency& graph, std::uint64_t seed, int threads)
      : graph_(graph), seed_(seed), neighbours_(graph, threads), sources_(strengths()) {}

  std::uint64_t size() const override { return graph_.num_arcs(); }
  Window window() const override { return Window(0); }

  void sample(std::uint64_t epoch, std::uint64_t begin, std::uint64_t end,
              Sequences& out) const override {
    const std::size_t count = end - begin;
    out.nodes.resize(2 * count);
    out.offsets.resize(count + 1);
    // Two passes, each of loads that do not wait for one another.
    const std::uint64_t source_seed = subseed(seed_, Stream::kEdge, epoch, 0);
    const std::uint64_t target_seed = subseed(seed_, Stream::kEdge, epoch, 1);
    for (std::size_t i = 0; i < count; ++i) {
      Random random(mix(source_seed + begin + i));
      out.nodes[2 * i] = sources_.draw(random);
      out.offsets[i + 1] = 2 * (i + 1);
    }
    for (std::size_t i = 0; i < count; ++i) {
      Random random(mix(target_seed + begin + i));
      out.nodes[2 * i + 1] = neighbours_.draw(out.nodes[2 * i], random);
    }
  }

  Frequencies frequencies(int /*threads*/, Progress& /*progress*/) const override {
    const std::size_t nodes = graph_.num_nodes();
    Frequencies frequencies{strengths(), std::vector<double>(nodes), std::vector<double>(nodes),
                            static_cast<double>(size())};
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
  std::uint64_t seed_;
  NeighbourSampler neighbours_;
  AliasTable sources_;
};

}  // namespace netemb
