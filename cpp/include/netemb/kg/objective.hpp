// The loss of one tile, and its gradient, for any scoring function.
//
// Each query's answer competes with the pool, and in most models always with the query's own
// anchor, which is often its closest rival and is seldom drawn. A query's other true answers stay
// among its negatives: leaving them out fits the training triples better and ranks unseen ones
// worse. A query also pays reg * (|anchor|^2 + |query|^2 + |answer|^2), which for a dot product is
// a form of DURA (Zhang, Cai and Wang, 2020).
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/random.hpp"
#include "netemb/kernels/triples.hpp"
#include "netemb/kg/facts.hpp"
#include "netemb/kg/model.hpp"
#include "netemb/kg/sampling.hpp"

namespace netemb::kg {

// The most queries and negatives that a tile can have.
struct TileShape {
  std::size_t queries;
  std::size_t negatives;

  // The anchors, the answers and the pool, in turn.
  std::size_t entities() const { return 2 * queries + negatives; }
};

// A tile's gradient: row i of values[table] belongs to row rows[table][i]. A row may recur.
struct Gradient {
  Gradient(const Parameters& parameters, TileShape shape)
      : values{scratch_rows(shape.entities(), parameters.dim),
               scratch_rows(shape.queries, parameters.relation_dim),
               scratch_rows(parameters.scoring->projects ? parameters.dim : 0,
                            parameters.relation_dim)} {}

  std::array<std::vector<NodeId>, kTableNames.size()> rows;
  Tables values;
};

// One thread's working memory.
class Objective {
 public:
  // `options` are all chosen.
  Objective(const Parameters& parameters, const TrainOptions& options, TileShape shape,
            const kernels::TripleKernels& kernels)
      : parameters_(parameters),
        kernels_(kernels),
        margin_(options.margin),
        reg_(settled(options.reg)),
        width_(parameters.width()),
        gathered_(scratch_rows(shape.entities(), parameters.dim)),
        queries_(scratch_rows(kPanel, width_)),
        thinned_(scratch_rows(kPanel, width_)),
        by_query_(scratch_rows(kPanel, width_)),
        columns_(width_, kPanel),
        scores_(kFirstNegative + shape.negatives, kPanel),
        slopes_(kFirstNegative + shape.negatives, kPanel),
        norms_(shape.negatives),
        places_(parameters.tables[kEntities].rows()) {
    if (parameters.scoring->projects) {
      projected_ = scratch_rows(shape.entities(), width_);
      by_projected_ = scratch_rows(shape.entities(), width_);
      transposed_ = scratch_rows(parameters.relation_dim, parameters.dim);
    }
    if (const double dropout = settled(options.dropout); dropout > 0) {
      Random random(subseed(settled(options.seed), Draw::kDropout));
      masks_.resize(kMaskStarts + width_);
      for (float& mask : masks_) mask = random.uniform() < dropout ? 0 : 1 / (1 - dropout);
    }
  }

  // Returns the sum of the queries' losses. If the model projects, they must have one link.
  double differentiate(std::span<const Query> queries, const Pool& pool, Random& random,
                       Gradient& gradient) {
    const bool projects = parameters_.scoring->projects;
    const std::size_t count = gather(queries, pool, gradient);
    if (projects)
      parameters_.project(kernels_, input(gathered_, 0, count), queries[0].link, projected_);
    const Tile tile{queries, pool, projects ? projected_ : gathered_,
                    projects ? by_projected_ : gradient.values[kEntities],
                    gradient.values[kRelations]};
    for (std::size_t i = 2 * queries.size(); i < count; ++i)
      std::fill_n(tile.by_vector.row(i), width_, 0);
    if (parameters_.measure != kernels::Measure::kDot)
      kernels_.norms(parameters_.measure, tile.negatives(), width_, norms_.data());
    weights_.assign(kFirstNegative, 1);
    weights_.insert(weights_.end(), pool.weights.begin(), pool.weights.end());

    for (std::size_t j = 0; j < pool.entities.size(); ++j)
      places_[pool.entities[j]] = kFirstNegative + j;
    double loss = 0;
    for (std::size_t first = 0; first < queries.size(); first += kPanel)
      loss += differentiate_panel(tile, first, random);
    for (const NodeId entity : pool.entities) places_[entity] = 0;

    if (projects) unproject(parameters_.relation_row(queries[0].link), count, gradient);
    return loss;
  }

 private:
  static constexpr std::size_t kPanel = kernels::kPanel;
  static constexpr std::size_t kAnswer = 0;  // the rows of the scores
  static constexpr std::size_t kAnchor = 1;
  static constexpr std::size_t kFirstNegative = 2;
  static constexpr std::size_t kMaskStarts = 4096;  // a dropout mask is a window on one long one

  struct Tile {
    std::span<const Query> queries;
    const Pool& pool;
    const Matrix& vectors;  // in the relation's space
    Matrix& by_vector;
    Matrix& by_relation;

    kernels::InputRows negatives() const {
      return input(vectors, 2 * queries.size(), pool.entities.size());
    }
  };

  // Lists the tile's rows, and copies the entities' vectors together. Returns their number.
  std::size_t gather(std::span<const Query> queries, const Pool& pool, Gradient& gradient) {
    auto& [entities, relations, projections] = gradient.rows;
    entities.clear();
    relations.clear();
    for (const Query& query : queries) {
      entities.push_back(query.anchor);
      relations.push_back(parameters_.relation_row(query.link));
    }
    for (const Query& query : queries) entities.push_back(query.answer);
    entities.insert(entities.end(), pool.entities.begin(), pool.entities.end());
    const Matrix& table = parameters_.tables[kEntities];
    for (std::size_t i = 0; i < entities.size(); ++i) {
      if (i + kRowsAhead < entities.size()) prefetch(table[entities[i + kRowsAhead]]);
      std::ranges::copy(table[entities[i]], gathered_.row(i));
    }
    return entities.size();
  }

  double differentiate_panel(const Tile& tile, std::size_t first, Random& random) {
    const std::size_t count = std::min(kPanel, tile.queries.size() - first);
    const std::size_t answers = tile.queries.size() + first;
    const auto operands = [&](std::size_t i) {
      return parameters_.operands(tile.vectors.row(first + i), tile.queries[first + i].link);
    };
    std::array<const float*, kPanel> masks{};
    for (std::size_t i = 0; i < count; ++i) {
      parameters_.scoring->query(operands(i), queries_.row(i));
      std::fill_n(by_query_.row(i), width_, 0);
      if (masks_.empty()) continue;
      masks[i] = &masks_[random.below(kMaskStarts)];
      std::transform(masks[i], masks[i] + width_, queries_.row(i), thinned_.row(i),
                     std::multiplies());
    }
    double loss = penalise(input(tile.vectors, first, count), tile.by_vector.row(first), true) +
                  penalise(input(tile.vectors, answers, count), tile.by_vector.row(answers), true);

    loss += compete(tile, first, input(masks_.empty() ? queries_ : thinned_, 0, count));

    for (std::size_t i = 0; i < count && !masks_.empty(); ++i) {
      std::transform(masks[i], masks[i] + width_, by_query_.row(i), by_query_.row(i),
                     std::multiplies());
    }
    loss += penalise(input(queries_, 0, count), by_query_.row(0), false);
    for (std::size_t i = 0; i < count; ++i) {
      parameters_.scoring->gradient(operands(i), by_query_.row(i), tile.by_vector.row(first + i),
                                    tile.by_relation.row(first + i));
    }
    return loss;
  }

  // The penalty on some rows. Its gradient is added to theirs, or with `fresh` replaces it.
  double penalise(kernels::InputRows rows, float* gradients, bool fresh) const {
    const float slope = 2 * reg_;
    for (std::size_t i = 0; i < rows.count; ++i) {
      const float* __restrict row = rows.data + i * rows.stride;
      float* __restrict gradient = gradients + i * rows.stride;
      for (std::size_t at = 0; at < width_; ++at)
        gradient[at] = fresh ? slope * row[at] : gradient[at] + slope * row[at];
    }
    std::array<float, kPanel> squares{};
    kernels_.norms(kernels::Measure::kL2, rows, width_, squares.data());
    return reg_ * std::accumulate(squares.begin(), squares.end(), 0.0);
  }

  // The loss of a panel's query vectors. Adds to the gradients by them and by their candidates.
  float compete(const Tile& tile, std::size_t first, kernels::InputRows queries) {
    const kernels::Panel panel{parameters_.measure, width_, queries, columns_.row(0),
                               query_norms_.data()};
    const kernels::InputRows negatives = tile.negatives();
    const std::array<std::size_t, 2> own{tile.queries.size() + first, first};
    kernels_.prepare(panel);
    kernels_.score(panel, {negatives, norms_.data()}, scores_.row(kFirstNegative));
    for (const std::size_t row : {kAnswer, kAnchor})
      kernels_.score_pairs(panel, input(tile.vectors, own[row], queries.count), scores_.row(row));
    for (std::size_t i = 0; i < queries.count; ++i) mask_repeats(tile.queries[first + i], i);

    const kernels::Contest contest{scores_.row(0), weights_.data(), weights_.size(), queries.count,
                                   slopes_.row(0)};
    const float loss =
        margin_ ? kernels_.margin_loss(contest, *margin_) : kernels_.softmax_loss(contest);

    kernels_.differentiate(panel, negatives, scores_.row(kFirstNegative),
                           slopes_.row(kFirstNegative), by_query_.row(0),
                           tile.by_vector.row(2 * tile.queries.size()));
    for (const std::size_t row : {kAnswer, kAnchor}) {
      kernels_.differentiate_pairs(panel, input(tile.vectors, own[row], queries.count),
                                   scores_.row(row), slopes_.row(row), by_query_.row(0),
                                   tile.by_vector.row(own[row]));
    }
    return loss;
  }

  // The answer is no negative, and the anchor competes either in its own row or in the pool's.
  void mask_repeats(const Query& query, std::size_t lane) {
    const bool pits_anchor = parameters_.scoring->recipe.pits_anchor;
    const auto mask = [&](std::size_t row) { scores_.row(row)[lane] = kernels::kMasked; };
    if (!pits_anchor || query.anchor == query.answer) mask(kAnchor);
    if (pits_anchor && places_[query.anchor] != 0) mask(places_[query.anchor]);
    if (places_[query.answer] != 0) mask(places_[query.answer]);
  }

  // Carries the gradient by the projected vectors back to the entities and the matrix.
  void unproject(NodeId relation, std::size_t count, Gradient& gradient) {
    const std::size_t dim = parameters_.dim;
    std::vector<NodeId>& rows = gradient.rows[kProjections];
    rows.resize(dim);
    std::iota(rows.begin(), rows.end(), relation * dim);
    for (std::size_t i = 0; i < dim; ++i) {
      const std::span<const float> row = parameters_.tables[kProjections][rows[i]];
      for (std::size_t k = 0; k < row.size(); ++k) transposed_.row(k)[i] = row[k];
    }
    kernels_.multiply(by_projected_.row(0), by_projected_.stride(), 1,
                      input(transposed_, 0, transposed_.rows()), Matrix::padded(dim),
                      output(gradient.values[kEntities], count));
    kernels_.multiply(gathered_.row(0), 1, gathered_.stride(), input(by_projected_, 0, count),
                      width_, output(gradient.values[kProjections], dim));
  }

  const Parameters& parameters_;
  const kernels::TripleKernels& kernels_;
  std::optional<double> margin_;  // unset for the softmax
  float reg_;
  std::size_t width_;
  Matrix gathered_, projected_, by_projected_, transposed_;
  Matrix queries_, thinned_, by_query_, columns_, scores_, slopes_;
  std::array<float, kPanel> query_norms_{};
  std::vector<float> norms_, weights_, masks_;
  std::vector<std::uint32_t> places_;  // by entity: its row of the scores, or 0 outside the pool
};

}  // namespace netemb::kg
