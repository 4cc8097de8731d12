// Averaging vectors over the neighbours of an undirected graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/kernels/kernels.hpp"

namespace netemb {

class Propagator {
 public:
  // out = mean * (the weighted mean of `in` over the neighbours) + self * in + kept * out
  struct Mix {
    float mean;
    float self;
    float kept;
    float slack = 0;
  };

  Propagator(const Adjacency& graph, int threads) : graph_(graph), threads_(threads) {
    constexpr std::uint64_t kTaskWork = 4096;  // arcs, counting a node as four
    for (std::size_t node = 1; node <= graph.num_nodes(); ++node) {
      const std::size_t first = bounds_.back();
      const std::uint64_t work = graph.offsets[node] - graph.offsets[first] + 4 * (node - first);
      if (work >= kTaskWork || node == graph.num_nodes()) bounds_.push_back(node);
    }
  }

  void apply_rows(const Matrix& in, Matrix& out, Mix mix, std::size_t begin,
                  std::size_t end) const {
    kernels_.propagate({graph_.offsets.data(), graph_.targets.data(),
                        graph_.weighted() ? graph_.weights.data() : nullptr, in.row(0), out.row(0),
                        in.stride(), mix.mean, mix.self, mix.kept, mix.slack},
                       begin, end);
  }

  void apply(const Matrix& in, Matrix& out, Mix mix, Progress& progress) const {
    parallel_for(threads_, bounds_.size() - 1, [&](std::size_t task, int /*thread*/) {
      apply_rows(in, out, mix, bounds_[task], bounds_[task + 1]);
      progress.poll();
    });
  }

 private:
  const kernels::Kernels& kernels_ = kernels::active();
  const Adjacency& graph_;
  int threads_;
  std::vector<std::size_t> bounds_{0};
};

// Replaces each vector, `rounds` times, by the midpoint of itself and its neighbours' weighted
// mean. `vectors` and `spare` may change places.
inline void smooth(const Adjacency& graph, Matrix& vectors, Matrix& spare, std::int64_t rounds,
                   int threads, Progress& progress) {
  if (rounds == 0) return;
  const Propagator propagator(graph, threads);
  progress.begin({"smoothing", "rounds", static_cast<std::uint64_t>(rounds)});
  for (std::int64_t round = 0; round < rounds; ++round) {
    propagator.apply(vectors, spare, {0.5F, 0.5F, 0}, progress);
    std::swap(vectors, spare);
    progress.update(round + 1);
  }
}

// Gives each node that is not `known` the weighted mean of its known neighbours' vectors. A node
// that has none is left as it was.
inline void fill_from_neighbours(const Adjacency& graph, const std::vector<bool>& known,
                                 Matrix& vectors) {
  std::vector<double> total;
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    if (known[node]) continue;
    total.assign(vectors.cols(), 0);
    double strength = 0;
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      if (!known[graph.targets[arc]]) continue;
      const double weight = graph.weight(arc);
      strength += weight;
      for (std::size_t i = 0; i < total.size(); ++i)
        total[i] += weight * vectors[graph.targets[arc]][i];
    }
    for (std::size_t i = 0; strength > 0 && i < total.size(); ++i)
      vectors[node][i] = total[i] / strength;
  }
}

}  // namespace netemb
