// A knowledge-graph model: its parameters, its ids, and the triples that it knows to be true.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/graph/triples.hpp"
#include "netemb/kernels/triples.hpp"
#include "netemb/kg/options.hpp"
#include "netemb/kg/scoring.hpp"

namespace netemb::kg {

// The projections have `dim` rows per row of the relations, so that entity * matrix is a vector in
// the relation's space. Most models have none.
enum TableName : std::uint8_t { kEntities, kRelations, kProjections };
inline constexpr std::array<TableName, 3> kTableNames{kEntities, kRelations, kProjections};
using Tables = std::array<Matrix, kTableNames.size()>;

// `count` rows from `first` on, for the kernels.
inline kernels::InputRows input(const Matrix& matrix, std::size_t first, std::size_t count) {
  return {matrix.row(first), count, matrix.stride()};
}

inline kernels::OutputRows output(Matrix& matrix, std::size_t count) {
  return {matrix.row(0), count, matrix.stride()};
}

// Working rows. The extra cache line keeps a column from falling into a few sets of the cache.
inline Matrix scratch_rows(std::size_t rows, std::size_t cols) {
  return {rows, Matrix::padded(cols) + Matrix::kLine};
}

// A loop over scattered rows asks for each this many turns before it is needed.
inline constexpr std::size_t kRowsAhead = 4;

// Inlined by force: GCC drops calls to a function that only prefetches.
[[gnu::always_inline]] inline void prefetch(std::span<const float> row) {
  for (std::size_t at = 0; at < row.size(); at += Matrix::kLine) __builtin_prefetch(&row[at]);
}

struct Parameters {
  // Without tables.
  Parameters(const TrainOptions& options, std::size_t relation_count)
      : scoring(&find_scoring(options.model)),
        measure(!scoring->is_distance ? kernels::Measure::kDot
                : options.norm == 1   ? kernels::Measure::kL1
                                      : kernels::Measure::kL2),
        dim(settled(options.dim)),
        relation_dim(options.relation_dim.value_or(dim)),
        relations(relation_count),
        relation_rows(options.reciprocal ? 2 * relations : relations) {}

  struct Shape {
    std::size_t rows;
    std::size_t cols;
  };

  Shape shape(TableName name, std::size_t entities) const {
    if (name == kEntities) return {entities, dim};
    return {relation_rows * (name == kRelations ? 1 : scoring->projects ? dim : 0), relation_dim};
  }

  // Of the vectors that are compared, with their padding.
  std::size_t width() const { return Matrix::padded(relation_dim); }

  NodeId relation_row(NodeId link) const { return link < relation_rows ? link : link - relations; }

  // `anchor` is already in the relation's space.
  Operands operands(const float* anchor, NodeId link) const {
    return {anchor, tables[kRelations].row(relation_row(link)), link < relation_rows ? 1.0F : -1.0F,
            relation_dim};
  }

  // Maps entities into the relation's space.
  void project(const kernels::TripleKernels& kernels, kernels::InputRows entities, NodeId link,
               Matrix& out) const {
    kernels.multiply(entities.data, entities.stride, 1,
                     input(tables[kProjections], relation_row(link) * dim, dim), width(),
                     output(out, entities.count));
  }

  const Scoring* scoring;
  kernels::Measure measure;
  std::size_t dim;
  std::size_t relation_dim;
  std::size_t relations;
  std::size_t relation_rows;
  Tables tables;
};

struct EpochRecord {
  double loss;       // the mean per query, with the penalty
  double valid_mrr;  // NaN if there was no validation after this epoch
};

struct Model {
  std::shared_ptr<const Ids> entities;
  std::shared_ptr<const Ids> relations;
  Parameters parameters;
  std::vector<Triple> known;  // the training and validation triples
  std::string options;        // a JSON object: the values used, chosen ones included
  std::vector<EpochRecord> history;
};

}  // namespace netemb::kg
