// The knowledge-graph objective and kernels at every SIMD level, against the papers' formulas in
// double precision and their finite differences.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "netemb/kg/defaults.hpp"
#include "netemb/kg/trainer.hpp"

namespace netemb::kg {
namespace {

using Rows = std::vector<std::vector<double>>;
using PlainTables = std::array<Rows, kTableNames.size()>;

constexpr std::size_t kEntityCount = 150;
constexpr std::size_t kRelationCount = 3;

template <class Check>
void for_levels(const Check& check) {
  for (const char* level : {"baseline", "avx2", "avx512"}) {
    INFO(std::string(level));
    if (const kernels::Kernels* found = kernels::find(level)) check(*found->triples);
  }
}

std::vector<Triple> random_triples(std::size_t count, Random& random) {
  const auto draw = [&](std::size_t bound) { return static_cast<NodeId>(random.below(bound)); };
  std::vector<Triple> triples{{0, 0, 0}};
  while (triples.size() < count)
    triples.push_back({draw(kEntityCount / 10), draw(kRelationCount), draw(kEntityCount)});
  return triples;
}

// The objective, written plainly.
struct Reference {
  const TrainOptions& options;
  PlainTables tables;

  std::size_t relation_row(const Query& query) const {
    return options.reciprocal ? query.link : query.link % kRelationCount;
  }

  std::vector<double> placed(NodeId entity, const Query& query) const {
    const std::vector<double>& vector = tables[kEntities][entity];
    if (options.model != "transr") return vector;
    std::vector<double> image(settled(options.relation_dim));
    for (std::size_t i = 0; i < vector.size(); ++i) {
      for (std::size_t k = 0; k < image.size(); ++k)
        image[k] += vector[i] * tables[kProjections][relation_row(query) * vector.size() + i][k];
    }
    return image;
  }

  std::vector<double> vector_of(const Query& query) const {
    std::vector<double> q = placed(query.anchor, query);
    const std::vector<double>& r = tables[kRelations][relation_row(query)];
    const bool backwards = relation_row(query) != query.link;
    if (options.model == "complex" || options.model == "rotate") {
      for (std::size_t i = 0; i < q.size(); i += 2) {
        std::complex<double> turn(r[i], backwards ? -r[i + 1] : r[i + 1]);
        if (options.model == "rotate") turn /= std::abs(turn);
        turn *= std::complex(q[i], q[i + 1]);
        q[i] = turn.real();
        q[i + 1] = turn.imag();
      }
    } else {
      REQUIRE((options.model == "distmult" || options.model.starts_with("trans")));
      for (std::size_t i = 0; i < q.size(); ++i)
        q[i] = options.model == "distmult" ? q[i] * r[i] : backwards ? q[i] - r[i] : q[i] + r[i];
    }
    return q;
  }

  double score(const std::vector<double>& q, const std::vector<double>& c) const {
    const bool dot = options.model == "distmult" || options.model == "complex";
    double total = 0;
    for (std::size_t i = 0; i < q.size(); ++i) {
      const double gap = q[i] - c[i];
      total += dot ? q[i] * c[i] : options.norm == 1 ? std::abs(gap) : gap * gap;
    }
    return dot ? total : options.norm == 1 ? -total : -std::sqrt(total);
  }

  double loss(const std::vector<Query>& queries, const Pool& pool) const {
    Rows negatives;
    for (const NodeId entity : pool.entities) negatives.push_back(placed(entity, queries[0]));
    double total = 0;
    for (const Query& query : queries) {
      const auto q = vector_of(query);
      const auto anchor = placed(query.anchor, query);
      const auto answer = placed(query.answer, query);
      const bool pits_anchor = find_scoring(options.model).recipe.pits_anchor;
      const double best = score(q, answer);
      double sum = 0;
      double weights = 0;
      const auto compete = [&](const std::vector<double>& negative, double weight) {
        const double lead = score(q, negative) - best;
        sum += weight * (options.margin ? std::max(0.0, *options.margin + lead) : std::exp(lead));
        weights += weight;
      };
      if (pits_anchor && query.anchor != query.answer) compete(anchor, 1);
      for (std::size_t j = 0; j < negatives.size(); ++j) {
        if (pool.entities[j] != query.answer && !(pits_anchor && pool.entities[j] == query.anchor))
          compete(negatives[j], pool.weights[j]);
      }
      total += !options.margin ? std::log1p(sum) : weights > 0 ? sum / weights : 0;
      for (const auto* vector : {&q, &anchor, &answer}) {
        for (const double value : *vector) total += settled(options.reg) * value * value;
      }
    }
    return total;
  }
};

// A tile at random parameters.
struct Fixture {
  explicit Fixture(const TrainOptions& asked)
      : facts(random_triples(250, random), kEntityCount, kRelationCount),
        options(choose_options(asked, facts)),
        parameters(options, kRelationCount),
        shape{70, static_cast<std::size_t>(settled(options.negatives))} {
    start_tables(parameters, kEntityCount, 0.4F, 1, 1);
    Matrix& projections = parameters.tables[kProjections];
    for (std::size_t row = 0; row < projections.rows(); ++row) {
      for (float& value : projections[row]) value += 0.4 * (random.uniform() - 0.5);
    }
    for (const Query& query : facts.queries()) {
      const bool fits = !parameters.scoring->projects || query.link == kRelationCount + 1;
      if (fits && (queries.empty() || parameters.scoring->projects || random.below(5) == 0))
        queries.push_back(query);
    }
    queries.resize(std::min(queries.size(), shape.queries));
    draw_pool(facts, shape.negatives, random, pool);
  }

  double differentiate(const kernels::TripleKernels& kernels, Gradient& gradient) const {
    Objective objective(parameters, options, shape, kernels);
    Random masks(5);
    objective.differentiate(queries, pool, masks, gradient);  // must leave no trace
    masks = Random(7);
    return objective.differentiate(queries, pool, masks, gradient);
  }

  // Random numbers in the shape of a table.
  Rows direction(TableName name) {
    const Matrix& table = parameters.tables[name];
    Rows rows(table.rows(), std::vector<double>(table.cols()));
    for (auto& row : rows) std::ranges::generate(row, [&] { return random.uniform() - 0.5; });
    return rows;
  }

  Random random{3};
  Facts facts;
  TrainOptions options;
  Parameters parameters;
  TileShape shape;
  std::vector<Query> queries;
  Pool pool;
};

double slope_along(const Gradient& gradient, TableName name, const Rows& direction) {
  double slope = 0;
  for (std::size_t i = 0; i < gradient.rows[name].size(); ++i) {
    const std::vector<double>& row = direction[gradient.rows[name][i]];
    for (std::size_t k = 0; k < row.size(); ++k) slope += row[k] * gradient.values[name].row(i)[k];
  }
  return slope;
}

void check_gradient(const TrainOptions& options) {
  Fixture tile(options);
  const auto loss_at = [&](TableName moved, const Rows& direction, double step) {
    Reference reference{tile.options, {}};
    for (const TableName name : kTableNames) {
      const Matrix& table = tile.parameters.tables[name];
      for (std::size_t i = 0; i < table.rows(); ++i) {
        auto& row = reference.tables[name].emplace_back(table[i].begin(), table[i].end());
        for (std::size_t k = 0; k < row.size() && name == moved; ++k)
          row[k] += step * direction[i][k];
      }
    }
    return reference.loss(tile.queries, tile.pool);
  };
  for (const TableName name : kTableNames) {
    if (tile.parameters.tables[name].rows() == 0) continue;
    constexpr double kStep = 1e-8;
    const Rows direction = tile.direction(name);
    const double above = loss_at(name, direction, kStep);
    const double slope = (above - loss_at(name, direction, -kStep)) / (2 * kStep);
    for_levels([&](const kernels::TripleKernels& kernels) {
      Gradient gradient(tile.parameters, tile.shape);
      CHECK(tile.differentiate(kernels, gradient) == doctest::Approx(above).epsilon(1e-4));
      CHECK(slope_along(gradient, name, direction) == doctest::Approx(slope).epsilon(1e-3));
    });
  }
}

TEST_CASE("every model's loss and gradient match its formula and finite differences") {
  for (const Scoring& scoring : kScorings) {
    REQUIRE(concat('|', kModelNames, '|').find(concat('|', scoring.name, '|')) !=
            std::string::npos);
    for (int variant = 0; variant < 8; ++variant) {
      TrainOptions options;
      options.model = scoring.name;
      options.loss = (variant & 1) != 0 ? "margin" : "softmax";
      options.reciprocal = (variant & 2) != 0;
      if (scoring.is_distance && !scoring.is_complex) options.norm = (variant & 4) != 0 ? 1 : 2;
      options.dim = std::array{6, 82, 16}[variant % 3];
      if (scoring.projects) options.relation_dim = std::array{21, 5, 16}[variant % 3];
      options.negatives = std::array{150, 31, 1, 90}[(variant + variant / 4) % 4];
      options.reg = 0.02;
      options.dropout = 0;
      INFO(scoring.name, " variant ", variant);
      check_gradient(options);
    }
  }
}

TEST_CASE("the gradient under dropout is that of the thinned loss") {
  for (const char* model : {"transr", "complex"}) {
    TrainOptions options;
    options.model = model;
    options.dim = 20;
    options.dropout = 0.3;
    Fixture tile(options);
    const auto& kernels = *kernels::active().triples;
    const Rows direction = tile.direction(kEntities);
    Gradient gradient(tile.parameters, tile.shape);
    const auto loss_after = [&](double step) {
      for (std::size_t i = 0; i < direction.size(); ++i) {
        for (std::size_t k = 0; k < direction[i].size(); ++k)
          tile.parameters.tables[kEntities].row(i)[k] += step * direction[i][k];
      }
      return tile.differentiate(kernels, gradient);
    };
    const double thinned = loss_after(0);
    const double slope = slope_along(gradient, kEntities, direction);
    tile.options.dropout = 0;
    CHECK(loss_after(0) != thinned);
    tile.options.dropout = 0.3;
    const double below = loss_after(-0.02);
    CHECK((loss_after(0.04) - below) / 0.04 == doctest::Approx(slope).epsilon(0.01));
  }
}

TEST_CASE("an Adagrad step sums its gradients and leaves the padding alone") {
  for_levels([](const kernels::TripleKernels& kernels) {
    for (const std::size_t cols : {1, 16, 37}) {
      Matrix rows(4, cols);  // the row, its squares and two gradients
      for (std::size_t k = 0; k < rows.stride(); ++k) {
        rows.row(1)[k] = k < cols ? 0.5F : 0;
        rows.row(2)[k] = 0.1F * k;
        rows.row(3)[k] = -1;
      }
      const std::array<const float*, 2> gradients{rows.row(2), rows.row(3)};
      kernels.adagrad({rows.row(0), rows.row(1), gradients.data(), 2, cols, 0.3F, 0.01F});
      for (std::size_t k = 0; k < rows.stride(); ++k) {
        const double g = k < cols ? 0.1 * k - 1 : 0;
        CHECK(rows.row(0)[k] == doctest::Approx(-0.3 * g / std::sqrt(0.51 + g * g)));
        CHECK(rows.row(1)[k] == doctest::Approx(k < cols ? 0.5 + g * g : 0));
      }
    }
  });
}

TEST_CASE("rivals count twice if they are ahead, once if level, and a NaN never wins") {
  for_levels([](const kernels::TripleKernels& kernels) {
    Random random(1);
    Matrix scores(30, kernels::kPanel);
    std::array<float, kernels::kPanel> answers{NAN};
    std::array<std::uint32_t, kernels::kPanel> expected{2 * 30};
    std::array<std::uint32_t, kernels::kPanel> rivals{};
    for (std::size_t i = 1; i < kernels::kPanel; ++i) {
      answers[i] = random.below(5);
      for (std::size_t j = 0; j < scores.rows(); ++j) {
        const float score = scores.row(j)[i] = j == i ? kernels::kMasked : random.below(5);
        expected[i] += score > answers[i] ? 2 : score == answers[i] ? 1 : 0;
      }
    }
    kernels.count_rivals(scores.row(0), scores.rows(), answers.data(), rivals.data());
    CHECK(rivals == expected);
  });
}

TEST_CASE("an epoch deals both queries of every distinct triple once") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const std::vector<Triple> triples = random_triples(1 + random.below(900), random);
    std::set<Query> expected;
    for (const Triple& triple : triples)
      expected.insert({tail_query(triple), head_query(triple, kRelationCount)});
    const Facts facts(triples, kEntityCount, kRelationCount);
    const bool by_link = seed % 2 == 0;
    const Dealer dealer(facts, 1 + random.below(70), by_link, seed);
    std::vector<Query> dealt;
    std::vector<Query> hand;
    for (std::size_t tile = 0; tile < dealer.tiles(); ++tile) {
      dealer.deal(seed, tile, hand);
      const auto alike = [&](const Query& query) { return query.link == hand[0].link; };
      CHECK((!by_link || std::ranges::all_of(hand, alike)));
      dealt.insert(dealt.end(), hand.begin(), hand.end());
    }
    std::ranges::sort(dealt);
    CHECK(std::ranges::equal(dealt, expected));
  }
}

TEST_CASE("the weights of a pool make up for its preference for hubs") {
  Random random(2);
  const Facts facts(random_triples(600, random), kEntityCount, kRelationCount);
  std::vector<double> weights(kEntityCount);
  std::vector<int> draws(kEntityCount);
  Pool pool;
  for (int round = 0; round < 20'000; ++round) {
    draw_pool(facts, 20, random, pool);
    for (std::size_t j = 0; j < pool.entities.size(); ++j) {
      weights[pool.entities[j]] += pool.weights[j];
      ++draws[pool.entities[j]];
    }
  }
  CHECK(std::ranges::max(draws) > 3 * std::ranges::min(draws));
  CHECK(std::ranges::max(weights) < 1.2 * std::ranges::min(weights));
}

}  // namespace
}  // namespace netemb::kg
