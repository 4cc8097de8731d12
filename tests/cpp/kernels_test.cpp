// Every SIMD level that this processor has, against plain double-precision loops.
#include "netemb/kernels/kernels.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/random.hpp"
#include "netemb/kernels/search.hpp"
#include "netemb/node/rows.hpp"

namespace netemb {
namespace {

using kernels::kOutputTable;
using Rows = std::vector<std::vector<double>>;

template <class Check>
void for_levels_and_dims(const Check& check) {
  for (const char* level : {"baseline", "avx2", "avx512"}) {
    const kernels::Kernels* found = kernels::find(level);
    if (found == nullptr) continue;
    for (const std::size_t dim : {1, 7, 16, 50, 128, 200}) {
      INFO(found->level, " dim ", dim);
      Random random(dim);
      check(*found, dim, random);
    }
  }
}

Matrix random_matrix(std::size_t rows, std::size_t cols, Random& random) {
  Matrix matrix(rows, cols);
  for (std::size_t i = 0; i < rows; ++i)
    randomise(matrix[i], 3 / std::pow(cols, 0.25F), Random(random.bits()));
  return matrix;
}

// With the padding, which must stay zero.
Rows plain(const Matrix& matrix) {
  Rows rows;
  for (std::size_t i = 0; i < matrix.rows(); ++i)
    rows.emplace_back(matrix.row(i), matrix.row(i) + matrix.stride());
  return rows;
}

double distance(const Matrix& matrix, const Rows& expected) {
  double worst = 0;
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.stride(); ++j) {
      const double error = std::abs(matrix.row(i)[j] - expected[i][j]);
      worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
    }
  }
  return worst;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add(std::vector<double>& to, double factor, const std::vector<double>& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

void take_step(std::vector<double>& row, double rate, const std::vector<double>& gradient,
               double shrink) {
  add(row, rate, gradient);
  for (double& x : row) x *= shrink;
}

// Adds the gradient of weight * log σ(sign * v.u) and returns its loss.
double add_gradient(const Rows& rows, std::size_t v, std::size_t u, double sign, double weight,
                    std::vector<double>& of_v, std::vector<double>& of_u) {
  const double score = sign * dot(rows[v], rows[u]);
  const double slope = sign * weight / (1 + std::exp(score));
  add(of_v, slope, rows[u]);
  add(of_u, slope, rows[v]);
  return weight * std::log1p(std::exp(-score));
}

// Step i is on row i of one matrix, whose rows from kInputs on are the second table.
struct RandomTile {
  static constexpr std::size_t kInputs = 12;
  static constexpr std::size_t kOutputs = 72;
  static constexpr std::size_t kNegatives = 8;
  static constexpr std::size_t kColumns = kOutputs + kNegatives;
  static constexpr std::size_t kSteps = kInputs + kColumns;
  static constexpr float kShare = 0.25;

  RandomTile(std::size_t dim, Random& random)
      : rows(random_matrix(kSteps, dim, random)), counts(kInputs, std::vector<double>(kOutputs)) {
    for (std::uint32_t i = 0; i < kSteps; ++i) {
      const std::uint32_t row = i < kInputs ? i : kOutputTable + i - kInputs;
      steps.push_back(
          {row, i % 3 == 0 ? static_cast<std::int32_t>(i) : -1, i % 7 == 0 ? 30 : 0.01F, 0.9F});
    }
    for (int pair = 0; pair < 60; ++pair)
      counts[random.below(kInputs)][random.below(kOutputs)] += 0.5;
  }

  float run(const kernels::Kernels& kernels, Matrix& target, float least_block,
            std::uint64_t seed) const {
    Matrix weights(1, kInputs * kColumns);
    for (std::size_t i = 0; i < kInputs; ++i) {
      for (std::size_t j = 0; j < kOutputs; ++j)
        weights[0][i / 4 * 4 * kColumns + 4 * j + i % 4] = counts[i][j];
    }
    Matrix stage(kSteps, rows.cols());
    Matrix gradients(kSteps, rows.cols());
    std::vector<const float*> pointers(2 * kSteps);
    std::vector<std::uint16_t> blocks(kSteps);
    std::vector<std::uint8_t> used(kInputs * kColumns);
    const kernels::Table table{{target.row(0), target.row(kInputs)}, target.stride()};
    const float loss = kernels.train_tile(
        table,
        {steps.data(), kInputs, kOutputs, kNegatives, weights.row(0), kShare, least_block, seed,
         stage.row(0), steps.data(), kSteps},
        {gradients.row(0), pointers.data(), &pointers[kSteps], blocks.data(), used.data()});
    REQUIRE(std::ranges::count(weights[0], 0.0F) == kInputs * kColumns);
    std::vector<kernels::RowStep> staged = steps;
    std::erase_if(staged, [](const kernels::RowStep& step) { return step.stage < 0; });
    kernels.apply_staged(table, staged.data(), staged.size(), stage.row(0));
    return loss;
  }

  double reference(Rows& result) const {
    result = plain(rows);
    Rows gradients(kSteps, std::vector<double>(rows.stride()));
    double loss = 0;
    for (std::size_t i = 0; i < kInputs; ++i) {
      const double pairs = std::accumulate(counts[i].begin(), counts[i].end(), 0.0);
      for (std::size_t j = 0; j < kColumns; ++j) {
        loss += add_gradient(result, i, kInputs + j, j < kOutputs ? 1 : -1,
                             j < kOutputs ? counts[i][j] : kShare * pairs, gradients[i],
                             gradients[kInputs + j]);
      }
    }
    for (std::size_t i = 0; i < kSteps; ++i) {
      const double longest = kernels::kMaxStep / std::sqrt(dot(gradients[i], gradients[i]));
      take_step(result[i], std::min<double>(steps[i].rate, longest), gradients[i], steps[i].shrink);
    }
    return loss;
  }

  Matrix rows;
  Rows counts;
  std::vector<kernels::RowStep> steps;
};

TEST_CASE("a tile takes one step on all its pairs") {
  for_levels_and_dims([](const kernels::Kernels& kernels, std::size_t dim, Random& random) {
    const RandomTile tile(dim, random);
    Rows expected;
    const double loss = tile.reference(expected);
    Matrix rows = tile.rows.clone();
    CHECK(tile.run(kernels, rows, 0, 1) == doctest::Approx(loss).epsilon(1e-4));
    CHECK(distance(rows, expected) < 2e-4);
  });
}

TEST_CASE("skipping light blocks leaves the expected loss as it is") {
  for_levels_and_dims([](const kernels::Kernels& kernels, std::size_t dim, Random& random) {
    if (dim != 7) return;
    const RandomTile tile(dim, random);
    Rows unused;
    const double loss = tile.reference(unused);
    constexpr int kDraws = 2000;
    double total = 0;
    double squares = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      Matrix rows = tile.rows.clone();
      const double error = tile.run(kernels, rows, 2, random.bits() | 1) - loss;
      total += error;
      squares += error * error;
    }
    CHECK(squares / kDraws > 1);
    CHECK(std::abs(total) < 4 * std::sqrt(squares));
  });
}

TEST_CASE("pairs are taken in turn, even when they share rows") {
  for_levels_and_dims([](const kernels::Kernels& kernels, std::size_t dim, Random& random) {
    constexpr std::size_t kRows = 40;
    constexpr std::size_t kPairs = 30;
    constexpr float kRate = 0.02;
    for (const std::size_t width : {3, 7, 21}) {
      for (const bool penalised : {false, true}) {
        Matrix rows = random_matrix(2 * kRows, dim, random);
        Rows expected = plain(rows);
        std::vector<float> penalties(2 * kRows);
        for (float& penalty : penalties) penalty = penalised ? random.uniform() : 0;
        std::vector<std::uint32_t> numbers(kPairs * width + 3);
        double loss = 0;
        for (std::size_t n = 0; n < kPairs; ++n) {
          std::vector<std::size_t> pair(width);
          const std::uint64_t order = random.bits();
          for (std::size_t k = 0; k < width; ++k) {
            const std::size_t row = shuffled(k, kRows, order);
            numbers[n * width + k] = row + (k > 0 ? kOutputTable : 0);
            pair[k] = row + (k > 0 ? kRows : 0);
          }
          Rows gradients(width, std::vector<double>(rows.stride()));
          for (std::size_t k = 1; k < width; ++k) {
            loss += add_gradient(expected, pair[0], pair[k], k == 1 ? 1 : -1, 1, gradients[0],
                                 gradients[k]);
          }
          for (std::size_t k = 0; k < width; ++k) {
            take_step(expected[pair[k]], kRate, gradients[k],
                      1 / (1 + 2 * kRate * penalties[pair[k]]));
          }
        }
        kernels::Pairs pairs{numbers.data(),
                             kPairs,
                             width,
                             kRate,
                             {penalised ? penalties.data() : nullptr, &penalties[kRows]}};
        CHECK(kernels.train_pairs({{rows.row(0), rows.row(kRows)}, rows.stride()}, pairs) ==
              doctest::Approx(loss).epsilon(1e-4));
        CHECK(distance(rows, expected) < 1e-4);
      }
    }
  });
}

TEST_CASE("propagation") {
  for_levels_and_dims([](const kernels::Kernels& kernels, std::size_t dim, Random& random) {
    constexpr std::size_t kNodes = 20;
    std::vector<std::uint64_t> offsets{0};
    for (std::size_t node = 0; node < kNodes; ++node) offsets.push_back(offsets.back() + node % 5);
    std::vector<std::uint32_t> targets(offsets.back());
    for (std::uint32_t& target : targets) target = random.below(kNodes);
    for (const bool weighted : {false, true}) {
      std::vector<float> weights(targets.size());
      for (float& weight : weights) weight = weighted ? 3e38 * random.uniform() : 1;
      const Matrix in = random_matrix(kNodes, dim, random);
      Matrix out = random_matrix(kNodes, dim, random);
      const Rows before = plain(in);
      Rows expected = plain(out);
      for (std::size_t node = 0; node < kNodes; ++node) {
        take_step(expected[node], -0.25, before[node], -1);
        const double degree = node % 5;
        const double strength = std::accumulate(weights.begin() + offsets[node],
                                                weights.begin() + offsets[node + 1], 0.0);
        for (std::uint64_t arc = offsets[node]; arc < offsets[node + 1]; ++arc) {
          add(expected[node], 2 * degree / (degree + 0.5) * weights[arc] / strength,
              before[targets[arc]]);
        }
      }
      kernels.propagate({offsets.data(), targets.data(), weighted ? weights.data() : nullptr,
                         in.row(0), out.row(0), in.stride(), 2, 0.25, -1, 0.5},
                        0, kNodes);
      CHECK(distance(out, expected) < 1e-5);
    }
  });
}

TEST_CASE("dense products") {
  for_levels_and_dims([](const kernels::Kernels& kernels, std::size_t dim, Random& random) {
    constexpr std::size_t kSize = 11;
    const Matrix left = random_matrix(kSize, kSize, random);
    const Matrix right = random_matrix(kSize, dim, random);
    const Rows factors = plain(right);
    for (const bool transposed : {false, true}) {
      Matrix out = random_matrix(kSize, dim, random);
      Rows expected = plain(out);
      for (std::size_t i = 0; i < kSize; ++i) {
        for (std::size_t k = 0; k < kSize; ++k)
          add(expected[i], transposed ? left[k][i] : left[i][k], factors[k]);
      }
      kernels.multiply_add({left.row(0), transposed ? 1 : left.stride(),
                            transposed ? left.stride() : 1, right.row(0), out.row(0), kSize, kSize,
                            out.stride()});
      CHECK(distance(out, expected) < 1e-4);
      std::vector<float> dots(kSize);
      kernels.row_dots(out.row(0), right.row(0), kSize, out.stride(), dots.data());
      for (std::size_t i = 0; i < kSize; ++i)
        CHECK(dots[i] == doctest::Approx(dot(expected[i], factors[i])).epsilon(1e-4));
    }
  });
}

TEST_CASE("measure and screen agree with plain dot products on unpadded rows") {
  for_levels_and_dims([](const kernels::Kernels& kernels, std::size_t dim, Random& random) {
    constexpr std::size_t kRows = 15;
    std::vector<float> rows(kRows * dim);
    randomise(rows, 1, Random(random.bits()));
    const kernels::RowSpan span{rows.data(), kRows, dim, dim};
    const Matrix queries = random_matrix(dim, kernels::kPanel, random);
    const Matrix floors = random_matrix(1, kernels::kPanel, random);
    const auto dot = [&](std::size_t row, const float* other, std::size_t step) {
      double sum = 0;
      for (std::size_t k = 0; k < dim; ++k) sum += rows[row * dim + k] * other[k * step];
      return sum;
    };
    std::vector<float> squares(kRows);
    std::vector<float> dots(kRows);
    kernels.search->measure(span, rows.data(), squares.data(), dots.data());
    for (std::size_t row = 0; row < kRows; ++row) {
      CHECK(squares[row] == doctest::Approx(dot(row, &rows[row * dim], 1)));
      CHECK(dots[row] == doctest::Approx(dot(row, rows.data(), 1)));
    }
    std::vector<float> scales(kRows, 0.5F);
    scales[3] = NAN;
    for (const std::size_t width : {2, 17, 40, 64}) {
      std::vector<std::uint64_t> passed(kRows, ~std::uint64_t{0});
      kernels.search->screen(
          {span, scales.data(), queries.row(0), floors.row(0), width, passed.data()});
      for (std::size_t at = 0; at < kRows * width; ++at) {
        const std::size_t row = at / width;
        const std::size_t q = at % width;
        const double lead = scales[row] * dot(row, &queries[0][q], kernels::kPanel) - floors[0][q];
        if (!(std::abs(lead) < 1e-4)) CHECK(((passed[row] >> q & 1) == 0) == (lead < 0));
      }
    }
  });
}

}  // namespace
}  // namespace netemb
