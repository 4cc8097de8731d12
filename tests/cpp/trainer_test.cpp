// The two procedures against the objective as it is stated, and whole runs stopped and resumed.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "netemb/node/training.hpp"
#include "random_graph.hpp"

namespace netemb {
namespace {

using testing::random_graph;

// `copies` of one sequence, with all the noise on the last node, so that a step is not random.
class FixedSampler final : public Sampler {
 public:
  static constexpr std::size_t kNodes = 6;

  FixedSampler(std::vector<NodeId> sequence, std::int64_t window, std::uint64_t copies)
      : sequence_(std::move(sequence)), window_(window), copies_(copies) {}

  std::uint64_t size() const override { return copies_; }
  Window window() const override { return Window(window_); }

  void sample(std::uint64_t /*epoch*/, std::uint64_t begin, std::uint64_t end,
              Sequences& out) const override {
    out.clear();
    for (; begin < end; ++begin) {
      out.nodes.insert(out.nodes.end(), sequence_.begin(), sequence_.end());
      out.end_sequence();
    }
  }

  // Calls visit(input, output, how often in an epoch).
  template <class Visit>
  void for_pairs(const Visit& visit) const {
    if (window_ == 0) visit(sequence_[0], sequence_[1], copies_);
    for (std::int64_t radius = 1; radius <= window_; ++radius) {
      for (std::int64_t i = 0; i < std::ssize(sequence_); ++i) {
        for (std::int64_t j = 0; j < std::ssize(sequence_); ++j) {
          if (i != j && std::abs(i - j) <= radius)
            visit(sequence_[i], sequence_[j], 1.0 * copies_ / window_);
        }
      }
    }
  }

  Frequencies frequencies(int /*threads*/, Progress& /*progress*/) const override {
    const std::vector<double> zeros(kNodes);
    Frequencies counts{zeros, zeros, zeros, 1.0 * copies_ * (window_ == 0 ? 1 : sequence_.size())};
    counts.noise.back() = 1;
    for_pairs([&](NodeId input, NodeId output, double times) {
      counts.input[input] += times;
      counts.output[output] += times;
    });
    return counts;
  }

 private:
  std::vector<NodeId> sequence_;
  std::int64_t window_;
  std::uint64_t copies_;
};

void run_epoch(const Sampler& sampler, double reg, bool one_table, double lr, bool textbook,
               TrainState& state) {
  Progress quiet;
  const Objective objective(sampler.frequencies(1, quiet), 5, reg, one_table);
  SafePoints points(quiet, nullptr);
  state.epoch = 0;
  train_sgns({sampler, objective, {lr, false, 1}, 1, textbook ? 1 : 2}, textbook, state, points);
}

// An epoch at a small rate must move the tables along the numerical gradient of
// Σ pairs [log σ(u·v) + 5 log σ(-u_noise·v)] - λ Σ |row|², to within `tolerance` of its length.
void check_gradient(const FixedSampler& sampler, bool one_table, bool textbook, double tolerance) {
  constexpr std::size_t kNodes = FixedSampler::kNodes;
  constexpr std::size_t kDim = 5;
  const std::size_t offset = one_table ? 0 : kNodes;
  double pairs = 0;
  std::vector<bool> used(2 * kNodes);
  sampler.for_pairs([&](NodeId input, NodeId output, double times) {
    pairs += times;
    used[input] = used[offset + output] = used[offset + kNodes - 1] = true;
  });
  const double reg = 0.3 * pairs;
  const double lr = 1e-3 / pairs;
  Matrix tables(2 * kNodes, kDim);
  std::vector<double> x;
  for (std::size_t row = 0; row < tables.rows(); ++row) {
    randomise(tables[row], 0.7F, Random(mix(row)));
    x.insert(x.end(), tables[row].begin(), tables[row].end());
  }
  const auto dot = [&](std::size_t a, std::size_t b) {
    return std::inner_product(&x[a * kDim], &x[a * kDim] + kDim, &x[b * kDim], 0.0);
  };
  const auto value = [&](bool penalised) {
    double total = 0;
    sampler.for_pairs([&](NodeId input, NodeId output, double times) {
      total -= times * (std::log1p(std::exp(-dot(input, offset + output))) +
                        5 * std::log1p(std::exp(dot(input, offset + kNodes - 1))));
    });
    for (std::size_t row = 0; penalised && row < used.size(); ++row)
      total -= used[row] ? reg * dot(row, row) : 0;
    return total;
  };

  TrainState state{tables.view(0, kNodes), tables.view(kNodes, kNodes)};
  run_epoch(sampler, reg, one_table, lr, textbook, state);
  CHECK(state.history.at(0).loss == doctest::Approx(-value(false) / pairs).epsilon(tolerance));
  double error = 0;
  double length = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double start = x[i];
    x[i] = start + 1e-6;
    const double above = value(true);
    x[i] = start - 1e-6;
    const double slope = (above - value(true)) / 2e-6;
    x[i] = start;
    error += std::pow((tables[i / kDim][i % kDim] - start) / lr - slope, 2);
    length += slope * slope;
  }
  CHECK(std::sqrt(error / length) < tolerance);
}

TEST_CASE("one update is the gradient of the objective") {
  for (const bool textbook : {false, true}) {
    for (const bool one_table : {false, true}) {
      INFO("textbook ", textbook, ", one table ", one_table);
      check_gradient(FixedSampler({0, 1}, 0, 1), one_table, textbook, 0.01);
    }
  }
}

TEST_CASE("walks give the gradient of their expected pairs, however tiles cut them") {
  for (const std::size_t length : {3, 80, 205}) {
    std::vector<NodeId> walk(length);
    Random random(length);
    for (NodeId& node : walk) node = random.below(FixedSampler::kNodes);
    INFO("length ", length);
    check_gradient(FixedSampler(walk, 4, 400 / length), false, false, 0.02);
  }
}

// With zero inputs and one axis per output, input i gains lr / 2 along axis j for each pair (i, j).
TEST_CASE("both procedures pair positions as a radius drawn from 1..window does") {
  constexpr std::size_t kNodes = FixedSampler::kNodes;
  constexpr double kCopies = 20'000;
  constexpr double kRate = 1e-9;
  for (const bool textbook : {false, true}) {
    TrainState state{Matrix(kNodes, kNodes), Matrix(kNodes, kNodes)};
    for (std::size_t node = 0; node < kNodes; ++node) state.outputs[node][node] = 1;
    run_epoch(FixedSampler({0, 1, 2, 3, 4}, 3, kCopies), 0, false, kRate, textbook, state);
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < 5; ++j) {
        const double chance = i == j ? 0 : (4 - std::abs(i - j)) / 3.0;
        CHECK(state.inputs[i][j] / (kRate / 2) / kCopies == doctest::Approx(chance).epsilon(0.015));
      }
    }
  }
}

// Inputs lie along one axis and outputs along another, and the rate is so small that only the
// penalty moves them: each must shrink by exp(-2 lr λ).
TEST_CASE("over an epoch every vector pays λ once, hub or leaf") {
  const Graph graph = random_graph(30, 60, false, false, 1);
  REQUIRE(graph.degree(0) > 2 * graph.degree(29));
  const WalkSampler sampler(graph, {1500, 20, 2}, 1, 1);
  for (const bool textbook : {false, true}) {
    TrainState state{Matrix(30, 2), Matrix(30, 2)};
    for (std::size_t node = 0; node < 30; ++node)
      state.inputs[node][0] = state.outputs[node][1] = 1;
    run_epoch(sampler, 1e11, false, 1e-11, textbook, state);
    for (std::size_t node = 0; node < 30; ++node) {
      INFO("textbook ", textbook, ", degree ", graph.degree(node));
      CHECK(-std::log(state.inputs[node][0]) / 2 == doctest::Approx(1).epsilon(0.02));
      CHECK(-std::log(state.outputs[node][1]) / 2 == doctest::Approx(1).epsilon(0.04));
    }
  }
}

TEST_CASE("an enormous penalty shrinks without overshooting") {
  for (const bool textbook : {false, true}) {
    TrainState state{Matrix(6, 1), Matrix(6, 1)};
    state.inputs[0][0] = 1;
    run_epoch(FixedSampler({0, 1}, 0, 1), 1e6, false, 0.1, textbook, state);
    CHECK(state.inputs[0][0] > 0);
    CHECK(state.inputs[0][0] < 1e-4);
  }
}

TEST_CASE("a run resumed from any safe point, on other threads, gives the same bytes") {
  const Graph graph = random_graph(150, 500, true, true, 4);
  const TrainingInput input(graph);
  using Setting = std::pair<std::string, std::string>;
  for (const Setting& setting : {Setting("method", "deepwalk"), Setting("method", "spectral"),
                                 Setting("order", "both"), Setting("preset", "paper")}) {
    INFO(setting.second);
    TrainOptions options;
    set_option(options, setting.first, setting.second);
    if (options.order == "both") options.method = "line";
    options.dim = 9;
    options.epochs = options.num_walks = options.seed = options.threads = 2;
    options = choose_options(options, input.statistics());
    const auto run = [&](TrainState state, const SafePoints::Save& save) {
      Progress quiet;
      SafePoints points(quiet, save);
      const Matrix vectors = Training(input, options, nullptr, true, points).run(state);
      return std::vector(vectors.row(0), vectors.row(vectors.rows()));
    };
    std::vector<TrainState> states;
    const auto whole = run({}, [&](const TrainState& state, bool /*now*/) {
      states.push_back({state.inputs.clone(), state.outputs.clone(), state.first_half.clone(),
                        state.rounds, state.epoch, state.chunk, state.tally, state.history});
    });
    REQUIRE(states.size() >= 3);
    for (TrainState& state : states) {
      options.threads = 1 + options.threads.value_or(0) % 3;
      REQUIRE(run(std::move(state), nullptr) == whole);
    }
  }
}

TEST_CASE("lockstep runs each task once and in its phase, and passes on a failure") {
  constexpr int kThreads = 5;
  Lockstep team(kThreads, 7);
  std::atomic<int> done = 0;
  std::atomic<int> early = 0;
  const auto work = [&](int thread, const std::atomic<bool>& failed) {
    Lockstep::Member member(team, thread, failed);
    for (int phase = 0, before = 0;; before += phase++ % 8) {
      const bool going = member.phase(phase % 8, [&](std::size_t /*task*/) {
        if (phase == 801) throw std::runtime_error("stop");
        early += done++ < before ? 1 : 0;
      });
      if (!going) return;
    }
  };
  CHECK_THROWS_WITH(run_team(kThreads, work), "stop");
  CHECK(done == 100 * 28);
  CHECK(early == 0);
}

}  // namespace
}  // namespace netemb
