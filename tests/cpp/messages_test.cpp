// The neural networks' kernels at every SIMD level, against plain loops, and their samplers.
#include "netemb/kernels/messages.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <set>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/nn/products.hpp"
#include "netemb/sampling/blocks.hpp"
#include "netemb/sampling/visits.hpp"

namespace netemb {
namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;

constexpr std::size_t kHeight = 23;
constexpr std::size_t kWidth = 40;

Floats random_floats(std::size_t count, Random& random) {
  Floats values(count);
  for (float& value : values) value = 4 * random.uniform() - 2;
  return values;
}

// Rows have distinct columns; some are empty.
SparseMatrix random_sparse(std::size_t height, std::size_t width, Random& random) {
  SparseMatrix matrix;
  matrix.width = width;
  for (std::size_t row = 0; row < height; ++row) {
    const std::uint64_t seed = random.bits();
    for (std::size_t i = 0; i < row % 12; ++i) matrix.columns.push_back(shuffled(i, width, seed));
    matrix.offsets.push_back(matrix.entries());
  }
  matrix.values = random_floats(matrix.entries(), random);
  return matrix;
}

template <class Visit>
void for_entries(const SparseMatrix& matrix, const Visit& visit) {
  for (std::size_t row = 0; row < matrix.height(); ++row) {
    for (std::size_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry)
      visit(row, std::size_t{matrix.columns[entry]}, entry);
  }
}

void check_close(const Floats& found, const Doubles& expected, double tolerance = 1e-4) {
  REQUIRE(found.size() == expected.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    wrong += !(std::abs(found[i] - expected[i]) <= tolerance);
  CHECK(wrong == 0);
}

// Calls check(kernels, matrix, size, random).
template <class Check>
void for_levels(const std::vector<std::size_t>& sizes, const Check& check) {
  for (const char* level : {"baseline", "avx2", "avx512"}) {
    const kernels::Kernels* found = kernels::find(level);
    for (const std::size_t size : found != nullptr ? sizes : std::vector<std::size_t>()) {
      INFO(found->level, " size ", size);
      Random random(size);
      check(*found->messages, random_sparse(kHeight, kWidth, random), size, random);
    }
  }
}

TEST_CASE("gather and entry_dots take any width and number of heads") {
  for (const std::size_t heads : {1, 3, 8}) {
    for_levels({1, 2, 3, 7, 8, 12, 16, 33, 64, 150},
               [&](const auto& table, const auto& matrix, std::size_t width, Random& random) {
                 const std::size_t stride = heads * width;
                 const Floats in = random_floats(kWidth * stride, random);
                 const Floats left = random_floats(kHeight * stride, random);
                 const Floats weights = random_floats(matrix.entries() * heads, random);
                 Doubles sums(left.size());
                 Doubles dots(weights.size());
                 for_entries(matrix, [&](std::size_t row, std::size_t column, std::size_t entry) {
                   for (std::size_t k = 0; k < stride; ++k) {
                     const double value = in[column * stride + k];
                     sums[row * stride + k] += weights[entry * heads + k / width] * value;
                     dots[entry * heads + k / width] += left[row * stride + k] * value;
                   }
                 });
                 const kernels::Heads rows{in.data(), heads, width};
                 Floats out(sums.size(), NAN);
                 table.gather(matrix.pattern(), weights.data(), rows, out.data(), 5, kHeight);
                 table.gather(matrix.pattern(), weights.data(), rows, out.data(), 0, 5);
                 check_close(out, sums);
                 out.assign(dots.size(), NAN);
                 table.entry_dots(matrix.pattern(), left.data(), rows, out.data(), 0, kHeight);
                 check_close(out, dots);
               });
  }
}

TEST_CASE("largest names the winning column") {
  for_levels(
      {1, 6, 16, 20}, [](const auto& table, const auto& matrix, std::size_t width, Random& random) {
        const Floats in = random_floats(kWidth * width, random);
        std::vector<std::int32_t> expected(kHeight * width);
        for_entries(matrix, [&](std::size_t row, std::size_t column, std::size_t entry) {
          for (std::size_t k = 0; k < width; ++k) {
            std::int32_t& best = expected[row * width + k];
            if (entry == matrix.offsets[row] || in[column * width + k] > in[best * width + k])
              best = column;
          }
        });
        std::vector<std::int32_t> found(expected.size(), -1);
        table.largest(matrix.pattern(), in.data(), width, found.data(), 0, kHeight);
        CHECK(found == expected);
      });
}

Doubles plain_attention(const SparseMatrix& matrix, const Doubles& scores, std::size_t heads) {
  Doubles powers(matrix.entries() * heads);
  Doubles totals(kHeight * heads);
  for (std::size_t head = 0; head < heads; ++head) {
    for_entries(matrix, [&](std::size_t row, std::size_t column, std::size_t entry) {
      const double both = scores[2 * column * heads + head] + scores[(2 * row + 1) * heads + head];
      totals[row * heads + head] += powers[entry * heads + head] =
          std::exp(std::max(both, 0.25 * both));
    });
    for_entries(matrix, [&](std::size_t row, std::size_t, std::size_t entry) {
      powers[entry * heads + head] /= totals[row * heads + head];
    });
  }
  return powers;
}

TEST_CASE("attention is a softmax, and its gradient matches finite differences") {
  for_levels({1, 3, 4, 16},
             [](const auto& table, const auto& matrix, std::size_t heads, Random& random) {
               const Floats scores = random_floats(kWidth * 2 * heads, random);
               const Floats slopes = random_floats(matrix.entries() * heads, random);
               Doubles exact(scores.begin(), scores.end());
               const kernels::AttentionScores given{scores.data(), heads, 0.25F};
               Floats found(slopes.size());
               table.attention(matrix.pattern(), given, found.data(), 0, 9);
               table.attention(matrix.pattern(), given, found.data(), 9, kHeight);
               check_close(found, plain_attention(matrix, exact, heads));

               const auto loss = [&] {
                 const Doubles weights = plain_attention(matrix, exact, heads);
                 return std::inner_product(weights.begin(), weights.end(), slopes.begin(), 0.0);
               };
               const double start = loss();
               Doubles expected;
               for (double& score : exact) {
                 score += 0x1p-24;
                 expected.push_back((loss() - start) * 0x1p24);
                 score -= 0x1p-24;
               }
               Floats gradient(scores.size());
               table.attention_gradient(matrix.pattern(), given, found.data(), slopes.data(),
                                        gradient.data(), 0, kHeight);
               check_close(gradient, expected);
             });
}

TEST_CASE("a gate drops the same numbers at every level and in its gradient") {
  using kernels::Activation;
  for_levels({5, 20'003}, [](const auto& table, const auto&, std::size_t size, Random& random) {
    const Floats in = random_floats(size, random);
    const Floats ones(size, 1);
    Floats mask(size);
    kernels::find("baseline")
        ->messages->gate({Activation::kNone, 0.75F, size}, ones.data(), mask.data(), 0, size);
    CHECK(std::ranges::count(mask, 0) + std::ranges::count(mask, 4) == size);
    CHECK(std::abs(std::ranges::count(mask, 0) - 0.75 * size) < 2 * std::sqrt(size));
    for (const Activation kind : {Activation::kNone, Activation::kRelu, Activation::kElu}) {
      Doubles values;
      Doubles slopes;
      for (std::size_t i = 0; i < size; ++i) {
        const bool linear = in[i] > 0 || kind == Activation::kNone;
        const double factor = linear || kind == Activation::kElu ? mask[i] : 0;
        values.push_back(factor * (linear ? in[i] : std::expm1(in[i])));
        slopes.push_back(factor * (linear ? 1 : std::exp(in[i])));
      }
      const kernels::Gate gate{kind, 0.75F, size};
      Floats gated(size);
      Floats gradient(size);
      table.gate(gate, in.data(), gated.data(), 3, size);
      table.gate(gate, in.data(), gated.data(), 0, 3);
      table.gate_gradient(gate, gated.data(), ones.data(), gradient.data(), 0, size);
      check_close(gated, values);
      check_close(gradient, slopes);
    }
  });
}

TEST_CASE("dense products are right for any shape, and the same on any number of threads") {
  Random random(1);
  const std::vector<std::vector<std::size_t>> shapes = {
      {1, 1, 1}, {900, 200, 32}, {7, 5000, 3}, {33, 4100, 16}, {0, 4, 5}, {4, 0, 5}};
  for (const auto& shape : shapes) {
    const std::size_t height = shape[0];
    const std::size_t inner = shape[1];
    const std::size_t width = shape[2];
    const Floats left = random_floats(height * inner, random);
    const Floats right = random_floats(inner * width, random);
    for (const nn::Strided view : {nn::Strided{left.data(), height, inner, inner, 1},
                                   nn::Strided{left.data(), height, inner, 1, height}}) {
      Doubles expected(height * width);
      for (std::size_t at = 0; at < expected.size(); ++at) {
        for (std::size_t k = 0; k < inner; ++k) {
          expected[at] += left[at / width * view.row_step + k * view.column_step] *
                          right[k * width + at % width];
        }
      }
      Floats alone(expected.size(), NAN);
      Floats together = alone;
      nn::multiply(view, right.data(), width, alone.data(), 1);
      nn::multiply(view, right.data(), width, together.data(), 3);
      check_close(alone, expected, 2e-3);
      CHECK(alone == together);
    }
  }
}

TEST_CASE("a block holds distinct true neighbours, under their new numbers") {
  for (const std::size_t nodes : {3000, 400'000}) {  // numbered by a table, and by a hash
    Random random(nodes);
    const SparseMatrix whole = random_sparse(3000, nodes, random);
    std::vector<NodeId> rows(2500);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = shuffled(i, 3000, 5);
    const Block block = sample_block(whole, rows, {4, true, 7}, 3);
    CHECK(block.matrix.is_consistent());
    CHECK(std::equal(rows.begin(), rows.end(), block.nodes.begin()));
    CHECK(std::set(block.nodes.begin(), block.nodes.end()).size() == block.nodes.size());
    CHECK(sample_block(whole, rows, {4, true, 7}, 1).nodes == block.nodes);
    CHECK(sample_block(whole, rows, {4, true, 8}, 1).nodes != block.nodes);
    std::set<std::size_t> origins;
    for_entries(block.matrix, [&](std::size_t row, std::size_t column, std::size_t entry) {
      const std::size_t length = whole.length(rows[row]);
      const NodeId* first = whole.columns.data() + whole.offsets[rows[row]];
      const NodeId* found = std::find(first, first + length, block.nodes[column]);
      REQUIRE(found != first + length);
      REQUIRE(block.matrix.length(row) == std::min<std::size_t>(length, 5));
      REQUIRE((found == first) == (entry == block.matrix.offsets[row]));
      const float scale = found == first || length <= 5 ? 1 : (length - 1) / 4.0F;
      REQUIRE(block.matrix.values[entry] == whole.values[found - whole.columns.data()] * scale);
      REQUIRE(origins.insert(found - whole.columns.data()).second);
    });
    CHECK_THROWS_AS(sample_block(whole, std::vector<NodeId>{1, 1}, {}, 1), InputError);
    CHECK_THROWS_AS(sample_block(whole, std::vector<NodeId>{3000}, {}, 1), InputError);
  }
}

TEST_CASE("every neighbour is as likely to be sampled") {
  const SparseMatrix star{{0, 7}, {1, 2, 3, 4, 5, 6, 7}, Floats(7, 1), 8};
  std::vector<double> counts(8);
  for (std::uint64_t seed = 0; seed < 7000; ++seed) {
    for (const NodeId node : sample_block(star, std::vector<NodeId>{0}, {3, false, seed}, 1).nodes)
      ++counts[node];
  }
  for (NodeId node = 1; node < 8; ++node) CHECK(std::abs(counts[node] - 3000) < 170);
}

TEST_CASE("neighbourhoods are the shares of the visits") {
  // User 0 has the items 1, 2, 3 and 4 with weights 1, 6, 3 and 1; item 5 has no user.
  const Adjacency graph{{0, 4, 5, 6, 7, 8, 8}, {1, 2, 3, 4, 0, 0, 0, 0}, {1, 6, 3, 1, 1, 6, 3, 1}};
  const std::vector<NodeId> items{1, 2, 3, 4, 5};
  Progress quiet;
  const SparseMatrix found = most_visited(graph, items, {20'000, 2, 2}, 1, 2, quiet);
  CHECK(found.offsets == std::vector<std::uint64_t>{0, 2, 4, 6, 8, 8});
  CHECK(found.columns[0] == 1);
  CHECK(found.columns[1] == 2);
  CHECK(found.values[0] == doctest::Approx(6.0 / 9).epsilon(0.01));
  CHECK(found.columns[2] == 2);  // item 2 is not its own neighbour
  CHECK(most_visited(graph, items, {20'000, 2, 2}, 1, 1, quiet).values == found.values);
}

}  // namespace
}  // namespace netemb
