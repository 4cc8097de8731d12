// Random walks: uniform, weighted and node2vec. An epoch has `num_walks` rounds, each with one walk
// from every node in a fresh order. A walk ends early at a node with no way out.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/sampling/counting.hpp"
#include "netemb/sampling/neighbours.hpp"
#include "netemb/sampling/node2vec.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

struct WalkShape {
  std::int64_t num_walks;
  std::int64_t walk_length;  // in nodes
  std::int64_t window;
  double p = 1;
  double q = 1;
};

class WalkSampler final : public Sampler {
 public:
  WalkSampler(const Graph& graph, const WalkShape& shape, std::uint64_t seed, int threads)
      : graph_(graph), shape_(shape), seed_(seed), neighbours_(graph, threads) {
    if (shape.p != 1 || shape.q != 1) biased_.emplace(graph, neighbours_, shape.p, shape.q);
  }
  WalkSampler(const WalkSampler&) = delete;

  std::uint64_t size() const override { return graph_.num_nodes() * shape_.num_walks; }
  Window window() const override { return Window(shape_.window); }

  void sample(std::uint64_t epoch, std::uint64_t begin, std::uint64_t end,
              Sequences& out) const override {
    out.clear();
    for (; begin < end; begin += kAbreast) {
      const std::size_t count = std::min<std::uint64_t>(kAbreast, end - begin);
      if (biased_) {
        walk_abreast(epoch, begin, count, out,
                     [&](const NodeId* path, std::size_t at, Random& random) {
                       return at == 0 ? neighbours_.draw(path[0], random)
                                      : biased_->draw(path[at - 1], path[at], random);
                     });
      } else {
        walk_abreast(epoch, begin, count, out,
                     [&](const NodeId* path, std::size_t at, Random& random) {
                       return neighbours_.draw(path[at], random);
                     });
      }
    }
  }

  Frequencies frequencies(int threads, Progress& progress) const override {
    return count_walks(*this, graph_.num_nodes(), shape_.walk_length, threads, progress);
  }

 private:
  // Walks advance side by side, so that their cache misses overlap.
  static constexpr std::size_t kAbreast = 32;

  template <class Step>
  void walk_abreast(std::uint64_t epoch, std::uint64_t first, std::size_t count, Sequences& out,
                    const Step& step) const {
    const std::size_t nodes = graph_.num_nodes();
    const std::size_t length = shape_.walk_length;
    out.nodes.resize(out.offsets.back() + count * length);
    NodeId* const paths = &out.nodes[out.offsets.back()];
    std::array<Random, kAbreast> randoms;
    std::array<std::size_t, kAbreast> lengths{};
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t item = first + i;
      paths[i * length] =
          shuffled(item % nodes, nodes, subseed(seed_, Stream::kOrder, epoch, item / nodes));
      randoms[i] = Random(subseed(seed_, Stream::kWalk, epoch, item));
      lengths[i] = 1;
    }
    for (std::size_t at = 0, going = count; at + 1 < length && going > 0; ++at) {
      going = 0;
      for (std::size_t i = 0; i < count; ++i)
        neighbours_.prefetch(paths[i * length + lengths[i] - 1], randoms[i]);
      for (std::size_t i = 0; i < count; ++i) {
        NodeId* const path = paths + i * length;
        if (lengths[i] <= at || graph_.degree(path[at]) == 0) continue;
        path[at + 1] = step(path, at, randoms[i]);
        __builtin_prefetch(&graph_.offsets[path[at + 1]]);
        lengths[i] = at + 2;
        ++going;
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      NodeId* const place = &out.nodes[out.offsets.back()];
      if (place != paths + i * length) std::copy_n(paths + i * length, lengths[i], place);
      out.offsets.push_back(out.offsets.back() + lengths[i]);
    }
    out.nodes.resize(out.offsets.back());
  }

  const Graph& graph_;
  WalkShape shape_;
  std::uint64_t seed_;
  NeighbourSampler neighbours_;
  std::optional<Node2vecStep> biased_;
};

}  // namespace netemb
