// Samplers against the distributions they claim, by chi-squared tests with fixed seeds.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "netemb/graph/undirected.hpp"
#include "netemb/node/objective.hpp"
#include "netemb/sampling/edges.hpp"
#include "netemb/sampling/walks.hpp"
#include "random_graph.hpp"

namespace netemb {
namespace {

using testing::random_graph;

class ChiSquared {
 public:
  // One more multinomial sample. Rare outcomes are pooled; impossible ones must not occur.
  void add(const std::vector<double>& counts, const std::vector<double>& weights) {
    const double scale = std::accumulate(counts.begin(), counts.end(), 0.0) /
                         std::accumulate(weights.begin(), weights.end(), 0.0);
    double seen = 0;
    double expected = 0;
    int cells = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (weights[i] == 0) REQUIRE(counts[i] == 0);
      seen += counts[i];
      expected += scale * weights[i];
      if (expected < 10) continue;
      statistic_ += std::pow(std::exchange(seen, 0) - expected, 2) / expected;
      expected = 0;
      ++cells;
    }
    freedom_ += std::max(cells - 1, 0);
  }

  void check() const {
    REQUIRE(freedom_ > 0);
    CHECK(statistic_ < freedom_ + 5 * std::sqrt(2 * freedom_));
  }

 private:
  double statistic_ = 0;
  double freedom_ = 0;
};

std::vector<std::vector<double>> dense(const Adjacency& graph) {
  std::vector weights(graph.num_nodes(), std::vector<double>(graph.num_nodes()));
  for (std::size_t node = 0; node < graph.num_nodes(); ++node) {
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc)
      weights[node][graph.targets[arc]] = graph.weight(arc);
  }
  return weights;
}

Sequences whole_epoch(const Sampler& sampler, std::uint64_t epoch = 0) {
  Sequences all;
  sampler.sample(epoch, 0, sampler.size(), all);
  return all;
}

template <class Check>
void for_graph_kinds(const Check& check) {
  for (const int kind : {0, 1, 2, 3}) {
    INFO("kind ", kind);
    check(random_graph(12, 45, kind % 2 == 1, kind >= 2, kind));
  }
}

TEST_CASE("shuffled is a permutation") {
  for (const std::uint64_t size : {1, 2, 3, 64, 65, 1000}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t i = 0; i < size; ++i) seen.insert(shuffled(i, size, mix(size)));
    CHECK(seen.size() == size);
    CHECK(*seen.rbegin() == size - 1);
  }
}

TEST_CASE("walks follow node2vec's rule") {
  for_graph_kinds([](const Graph& graph) {
    const auto weights = dense(graph);
    for (const auto& biases : std::vector<std::pair<double, double>>{
             {1, 1}, {0.25, 4}, {4, 0.25}, {1e9, 1}, {0.2, 1}, {1, 300}, {1, 0.003}}) {
      const double p = biases.first;
      const double q = biases.second;
      INFO("p ", p, " q ", q);
      const Sequences walks = whole_epoch(WalkSampler(graph, {600, 20, 1, p, q}, 7, 1));
      std::map<std::pair<int, NodeId>, std::vector<double>> counts;  // by last (-1: none) and here
      for (std::size_t i = 0; i < walks.size(); ++i) {
        const auto walk = walks[i];
        for (std::size_t at = 0; at + 1 < walk.size(); ++at) {
          const int last = at > 0 ? static_cast<int>(walk[at - 1]) : -1;
          ++counts.try_emplace({last, walk[at]}, weights.size()).first->second[walk[at + 1]];
        }
      }
      ChiSquared fit;
      for (const auto& [state, seen] : counts) {
        std::vector<double> expected = weights[state.second];
        for (int next = 0; state.first >= 0 && next < std::ssize(expected); ++next) {
          expected[next] /= next == state.first ? p : weights[state.first][next] > 0 ? 1 : q;
        }
        fit.add(seen, expected);
      }
      fit.check();
    }
  });
}

TEST_CASE("a step away from a dominant return arc is exact") {
  const Graph graph = make_graph({{"t", "v", 1e30}, {"v", "x", 1.0}, {"v", "y", 3.0}});
  const NeighbourSampler neighbours(graph, 1);
  const Node2vecStep step(graph, neighbours, 1e30, 1);
  Random random(0);
  std::vector<double> counts(4);
  for (int i = 0; i < 20'000; ++i) ++counts[step.draw(0, 1, random)];
  ChiSquared fit;
  fit.add(counts, {1, 0, 1, 3});
  fit.check();
}

TEST_CASE("a walk does not depend on how the epoch is cut, and epochs differ") {
  const Graph graph = random_graph(50, 40, true, true, 0);
  const WalkSampler sampler(graph, {3, 9, 1, 0.5, 2}, 1, 2);
  const Sequences all = whole_epoch(sampler);
  Sequences one;
  std::vector<int> starts(graph.num_nodes());
  for (std::uint64_t i = 0; i < sampler.size(); ++i) {
    sampler.sample(0, i, i + 1, one);
    REQUIRE(std::ranges::equal(one[0], all[i]));
    REQUIRE((one.nodes.size() == 9 || graph.degree(one.nodes.back()) == 0));
    ++starts[one.nodes[0]];
  }
  CHECK(starts == std::vector(graph.num_nodes(), 3));
  CHECK(whole_epoch(sampler, 1).nodes != all.nodes);
}

TEST_CASE("LINE draws arcs by weight, and noise by degree to the power 0.75") {
  for_graph_kinds([](const Graph& graph) {
    const std::size_t nodes = graph.num_nodes();
    std::vector<double> weights;
    for (const auto& row : dense(graph)) weights.insert(weights.end(), row.begin(), row.end());
    for (const std::uint64_t run : {1, 4}) {
      const EdgeSampler sampler(graph, run, 3, 1);
      std::vector<double> counts(weights.size());
      for (std::uint64_t epoch = 0; epoch < 4000; ++epoch) {
        const Sequences arcs = whole_epoch(sampler, epoch);
        REQUIRE(arcs.size() == graph.num_arcs());
        // Only arcs of different runs are independent.
        for (std::size_t i = epoch % run; i < arcs.size(); i += run)
          ++counts[arcs[i][0] * nodes + arcs[i][1]];
      }
      ChiSquared fit;
      fit.add(counts, weights);
      fit.check();
    }

    Progress quiet;
    const Objective objective(EdgeSampler(graph, 1, 3, 1).frequencies(1, quiet), 5, 0, true);
    std::vector<double> noise(nodes);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      noise[i / nodes] += weights[i];
      noise[i % nodes] += weights[i];
    }
    for (double& weight : noise) weight = std::pow(weight, 0.75);
    std::vector<double> counts(nodes);
    Random random(5);
    for (int i = 0; i < 200'000; ++i) ++counts[objective.draw_negative(random)];
    ChiSquared fit;
    fit.add(counts, noise);
    fit.check();
  });
}

TEST_CASE("an alias table never draws a weight of zero") {
  Random random(1);
  std::vector<double> weights(300);
  for (double& weight : weights)
    weight = random.below(3) == 0 ? 0 : std::pow(100, random.uniform());
  const AliasTable table(weights);
  std::vector<double> counts(weights.size());
  for (int i = 0; i < 300'000; ++i) ++counts[table.draw(random)];
  ChiSquared fit;
  fit.add(counts, weights);
  fit.check();
}

TEST_CASE("the frequencies of walks are their visits and expected pairs") {
  const Graph graph = random_graph(40, 35, false, true, 2);
  const WalkSampler sampler(graph, {300, 7, 3}, 1, 1);
  const Sequences walks = whole_epoch(sampler);
  std::vector<double> pairs(graph.num_nodes());
  std::vector<double> visits(graph.num_nodes());
  for (std::size_t w = 0; w < walks.size(); ++w) {
    const int length = static_cast<int>(walks[w].size());
    for (int i = 0; length > 1 && i < length; ++i) {
      ++visits[walks[w][i]];
      for (int radius = 1; radius <= 3; ++radius)
        pairs[walks[w][i]] += (std::min(radius, i) + std::min(radius, length - 1 - i)) / 3.0;
    }
  }
  Progress quiet;
  const Frequencies counted = sampler.frequencies(3, quiet);
  CHECK(counted.noise == visits);
  for (std::size_t node = 0; node < pairs.size(); ++node)
    CHECK(counted.input[node] == doctest::Approx(pairs[node]));
}

TEST_CASE("forgetting direction keeps the heavier arc") {
  for_graph_kinds([](const Graph& graph) {
    const auto arcs = dense(graph);
    const auto edges = dense(undirected(graph));
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      for (std::size_t j = 0; j < arcs.size(); ++j)
        REQUIRE(edges[i][j] == std::max(arcs[i][j], arcs[j][i]));
    }
  });
}

}  // namespace
}  // namespace netemb
