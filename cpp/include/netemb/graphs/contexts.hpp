// Vectors learned by predicting which words occur together in a graph, where a word is a colour or
// the pattern of an anonymous walk. Each graph is a virtual node with arcs to its words, and SGNS
// on those arcs gives every word an output vector.
//
// With the words' vectors fixed, a virtual node's objective is convex. Every graph, seen in
// training or not, gets the vector at its optimum, so both kinds lie in one space.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/graphs/options.hpp"
#include "netemb/node/sgns.hpp"
#include "netemb/node/start.hpp"
#include "netemb/sampling/edges.hpp"

namespace netemb::graphs {

// A graph's words. As in word2vec, frequent ones are played down: a word's share follows the square
// root of its count.
struct Bag {
  std::vector<NodeId> words;
  std::vector<float> shares;

  void clear() {
    words.clear();
    shares.clear();
  }

  void add(NodeId word, float count) {
    if (count <= 0) return;
    words.push_back(word);
    shares.push_back(std::sqrt(count));
  }

  void normalise() {
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (float& share : shares) share /= total;
  }
};

struct Contexts {
  Matrix vectors;             // of the words, as outputs
  std::vector<double> noise;  // how often each is a negative, per pair
  double penalty = 0;         // λ per pair
};

// fill(graph, bag) gives the normalised bag of each of `count` graphs. Sets the options of
// training that were left open.
template <class Fill>
Contexts learn_contexts(std::size_t count, std::size_t words, Fill fill, Options& options,
                        Progress& progress) {
  const std::size_t dim = settled(options.dim);
  const std::size_t rows = words + count;
  require_memory(2.0 * rows * Matrix::padded(dim) * sizeof(float),
                 concat("training ", rows, " vectors at dim ", dim), "lower dim");
  Adjacency arcs{std::vector<std::uint64_t>(words + 1), {}, {}};
  Bag bag;
  for (std::size_t graph = 0; graph < count; ++graph) {
    progress.poll();
    fill(graph, bag);
    arcs.targets.insert(arcs.targets.end(), bag.words.begin(), bag.words.end());
    arcs.weights.insert(arcs.weights.end(), bag.shares.begin(), bag.shares.end());
    arcs.offsets.push_back(arcs.num_arcs());
  }
  Contexts contexts{Matrix(words, dim), std::vector<double>(words)};
  const double pairs = std::max<double>(arcs.num_arcs(), 1);
  const double wanted = std::clamp(1000.0 * count, 1e5, 4e6);
  if (!options.epochs) options.epochs = std::llround(std::clamp(wanted / pairs, 1.0, 1000.0));
  if (!options.lr) options.lr = 0.025;
  if (!options.reg) options.reg = 0.5;
  if (arcs.num_arcs() == 0) return contexts;

  const int threads = thread_count(options.threads);
  const std::uint64_t seed = settled(options.seed);
  const EdgeSampler sampler(arcs, 4, seed, threads);
  Frequencies frequencies = sampler.frequencies(threads, progress);
  frequencies.noise = frequencies.output;  // a graph is never a negative
  const Objective objective(frequencies, settled(options.negatives), settled(options.reg), false);
  TrainState state{.inputs = Matrix(rows, dim), .outputs = Matrix(rows, dim), .epoch = 0};
  start_at_random(state, false, seed, threads);
  mirror_inputs(state, 1, threads);
  SafePoints points(progress, nullptr);
  const LearningRate rate{settled(options.lr), true, settled(options.epochs)};
  train_sgns({sampler, objective, rate, seed, threads}, false, state, points);

  for (std::size_t word = 0; word < words; ++word) {
    if (frequencies.output[word] == 0) continue;
    std::ranges::copy(state.outputs[word], contexts.vectors.row(word));
    contexts.noise[word] = std::pow(frequencies.output[word], 0.75);
  }
  const double total = std::accumulate(contexts.noise.begin(), contexts.noise.end(), 0.0);
  for (double& noise : contexts.noise) noise *= objective.negatives / total;
  contexts.penalty = settled(options.reg) * count / pairs;
  return contexts;
}

// Finds the v that minimises
//
//   Σ_j share_j softplus(-u_j·v) + Σ_j noise_j softplus(u_j·v) + penalty |v|²
//
// by conjugate gradients. In a large vocabulary the second sum runs over a fixed, evenly spaced
// sample. Keeps a reference to the contexts; each thread needs a copy.
class VirtualNode {
 public:
  static constexpr std::size_t kMostNegatives = 256;

  explicit VirtualNode(const Contexts& contexts)
      : contexts_(contexts), places_(contexts.noise.size(), kNoPlace) {
    const std::vector<double>& noise = contexts.noise;
    const double step = std::accumulate(noise.begin(), noise.end(), 0.0) / kMostNegatives;
    double reached = 0.5;
    for (NodeId word = 0; word < noise.size(); ++word) {
      if (noise[word] == 0) continue;
      const double before = std::exchange(reached, reached + noise[word] / step);
      const double weight = noise.size() <= kMostNegatives
                                ? noise[word]
                                : step * (std::floor(reached) - std::floor(before));
      if (weight == 0) continue;
      places_[word] = static_cast<std::int32_t>(negatives_.size());
      negatives_.push_back(weight);
      append_row(word);
    }
  }

  // An empty bag gives zeros.
  void solve(const Bag& bag, std::span<float> vector) {
    if (bag.words.empty()) return;
    take(bag);
    const Eigen::Index dim = std::ssize(vector);
    const Eigen::Map<const Rows> rows(rows_.data(), shares_.size(), dim);
    const auto ridge = static_cast<float>(2 * std::max(contexts_.penalty, kLeastPenalty));
    Eigen::VectorXf v = Eigen::VectorXf::Zero(dim);
    Eigen::VectorXf gradient = v;
    Eigen::VectorXf earlier = v;
    Eigen::VectorXf direction = v;
    Eigen::ArrayXf scores = Eigen::ArrayXf::Zero(shares_.size());
    Eigen::ArrayXf chances = scores + 0.5F;
    Eigen::ArrayXf slopes = weights_ * chances - shares_;
    Eigen::ArrayXf change = scores;
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      earlier.swap(gradient);
      gradient = ridge * v;
      gradient.noalias() += rows.transpose() * slopes.matrix();
      // The optimum is within |gradient| / ridge of v.
      if (gradient.norm() <= kTolerance * ridge * v.norm() || gradient.isZero(1e-7F)) break;
      const float kept =
          iteration == 0 ? 0 : gradient.dot(gradient - earlier) / earlier.squaredNorm();
      direction = std::max(kept, 0.0F) * direction - gradient;
      change.matrix().noalias() = rows * direction;
      // A Newton step along the line, damped by how far it moves a score so that it cannot
      // overshoot (Bach, 2010).
      const float curvature = (weights_ * chances * (1 - chances) * change.square()).sum() +
                              ridge * direction.squaredNorm();
      const float newton = -gradient.dot(direction) / curvature;
      const float reach = std::abs(newton) * change.abs().maxCoeff();
      const float step = newton * (reach > 0 ? std::log1p(reach) / reach : 1);
      v += step * direction;
      scores += step * change;
      chances = 1 / (1 + (-scores).min(80.0F).exp());
      slopes = weights_ * chances - shares_;
    }
    std::ranges::copy(v, vector.begin());
  }

 private:
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  static constexpr std::int32_t kNoPlace = -1;
  static constexpr int kMostIterations = 200;
  static constexpr float kTolerance = 0.003F;
  static constexpr double kLeastPenalty = 1e-5;  // without any there may be no optimum

  void append_row(NodeId word) {
    const auto row = contexts_.vectors[word];
    rows_.insert(rows_.end(), row.begin(), row.end());
  }

  // The rows are the negatives, then the bag's other words.
  void take(const Bag& bag) {
    Eigen::Index count = std::ssize(negatives_);
    rows_.resize(count * contexts_.vectors.cols());
    const auto is_new = [&](NodeId word) { return places_[word] == kNoPlace; };
    shares_.setZero(count + std::ranges::count_if(bag.words, is_new));
    for (std::size_t i = 0; i < bag.words.size(); ++i) {
      const NodeId word = bag.words[i];
      if (is_new(word)) append_row(word);
      shares_[is_new(word) ? count++ : places_[word]] = bag.shares[i];
    }
    weights_ = shares_;
    for (std::size_t i = 0; i < negatives_.size(); ++i) weights_[i] += negatives_[i];
  }

  const Contexts& contexts_;
  std::vector<std::int32_t> places_;  // of each word among the negatives
  std::vector<float> negatives_;      // their weights
  std::vector<float> rows_;
  Eigen::ArrayXf shares_;   // of each row in the bag
  Eigen::ArrayXf weights_;  // that, and its weight as a negative
};

}  // namespace netemb::graphs
