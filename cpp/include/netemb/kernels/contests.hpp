// What follows from a panel's scores: losses, ranks, and the optimiser's step.
#pragma once

#include "netemb/kernels/panels.hpp"
#include "netemb/kernels/simd.hpp"
#include "netemb/kernels/triples.hpp"

namespace netemb::kernels::NETEMB_LEVEL {

// Which lanes are among the first `count`.
template <size_t... kLane>
NETEMB_INLINE Ints first_lanes(size_t count, std::index_sequence<kLane...> /*lanes*/) {
  return Vec{static_cast<float>(kLane)...} < static_cast<float>(count);
}

// Multiplies the negatives' slopes of kLanes queries by `scale`; the answers' balance them.
NETEMB_INLINE void settle_slopes(const Contest& contest, size_t first, Vec scale) {
  const Ints used = first_lanes(contest.queries - first, Lanes{});
  float* slopes = contest.slopes + first;
  Vec total = {};
  for (size_t j = 1; j < contest.rows; ++j) {
    const Vec slope = used ? load(slopes + j * kPanel) * scale : Vec{};
    store(slopes + j * kPanel, slope);
    total += slope;
  }
  store(slopes, -total);
}

// log(1 + the weighted sum of e^(negative - answer))
inline float softmax_loss(const Contest& shared) {
  const Contest contest = shared;
  float loss = 0;
  for (size_t first = 0; first < contest.queries; first += kLanes) {
    const float* scores = contest.scores + first;
    const Vec answer = load(scores);
    Vec most = answer;
    for (size_t j = 1; j < contest.rows; ++j) most = larger(most, load(scores + j * kPanel));
    Vec total = exp_negative(answer - most);
    for (size_t j = 1; j < contest.rows; ++j) {
      const Vec score = load(scores + j * kPanel);
      const Vec share = score > kMasked ? contest.weights[j] * exp_negative(score - most) : Vec{};
      store(contest.slopes + j * kPanel + first, share);
      total += share;
    }
    settle_slopes(contest, first, 1.0F / total);
    for (size_t i = 0; i < kLanes && first + i < contest.queries; ++i)
      loss += __builtin_logf(total[i]) + (most[i] - answer[i]);
  }
  return loss;
}

// The weighted mean of max(0, margin + negative - answer).
inline float margin_loss(const Contest& shared, float margin) {
  const Contest contest = shared;
  float loss = 0;
  for (size_t first = 0; first < contest.queries; first += kLanes) {
    const float* scores = contest.scores + first;
    const Vec bar = load(scores) - margin;
    Vec weights = {};
    Vec total = {};
    for (size_t j = 1; j < contest.rows; ++j) {
      const Vec score = load(scores + j * kPanel);
      const Vec weight = splat(contest.weights[j]);
      store(contest.slopes + j * kPanel + first, score > bar ? weight : Vec{});
      total += weight * larger(Vec{}, score - bar);
      weights += score > kMasked ? weight : Vec{};
    }
    const Vec scale = weights > 0.0F ? 1.0F / weights : Vec{};
    settle_slopes(contest, first, scale);
    loss += sum(first_lanes(contest.queries - first, Lanes{}) ? total * scale : Vec{});
  }
  return loss;
}

// A comparison with a NaN counts against the answer.
inline void count_rivals(const float* scores, size_t rows, const float* answers,
                         std::uint32_t* rivals) {
  for (size_t first = 0; first < kPanel; first += kLanes) {
    const Vec answer = load(answers + first);
    Ints beaten = {};  // a true comparison is -1
    for (size_t j = 0; j < rows; ++j) {
      const Vec score = load(scores + j * kPanel + first);
      beaten -= (score < answer) + (score <= answer);
    }
    for (size_t i = 0; i < kLanes; ++i) rivals[first + i] += 2 * rows - beaten[i];
  }
}

inline void adagrad(const AdagradStep& shared) {
  const AdagradStep step = shared;
  for (size_t at = 0; at < step.cols; at += kLanes) {
    Vec gradient = load(step.gradients[0] + at);
    for (size_t i = 1; i < step.count; ++i) gradient += load(step.gradients[i] + at);
    if (at + kLanes > step.cols) gradient = first_lanes(step.cols - at, Lanes{}) ? gradient : Vec{};
    const Vec squares = load(step.squares + at) + gradient * gradient;
    store(step.squares + at, squares);
    store(step.row + at, load(step.row + at) - step.rate * gradient / root(squares + step.damping));
  }
}

}  // namespace netemb::kernels::NETEMB_LEVEL
