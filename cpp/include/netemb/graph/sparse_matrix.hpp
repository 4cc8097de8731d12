// A sparse matrix in compressed rows: node features, or the weights of the messages between nodes.
// Unlike an Adjacency it may be rectangular, and its rows need not be sorted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/kernels/messages.hpp"

namespace netemb {

struct SparseMatrix {
  std::vector<std::uint64_t> offsets{0};
  std::vector<NodeId> columns;
  std::vector<float> values;
  std::size_t width = 0;

  std::size_t height() const { return offsets.size() - 1; }
  std::size_t entries() const { return columns.size(); }
  std::size_t length(std::size_t row) const { return offsets[row + 1] - offsets[row]; }
  kernels::Pattern pattern() const { return {offsets.data(), columns.data()}; }

  bool is_consistent() const {
    return !offsets.empty() && offsets.front() == 0 && offsets.back() == entries() &&
           values.size() == entries() && std::max(width, height()) <= kMaxNodes &&
           std::ranges::is_sorted(offsets) &&
           std::ranges::all_of(columns, [this](NodeId column) { return column < width; });
  }

  void check_rows(std::span<const NodeId> rows) const {
    for (const NodeId row : rows) {
      if (row >= height()) throw InputError("a matrix of ", height(), " rows has no row ", row);
    }
  }
};

inline SparseMatrix take_rows(const SparseMatrix& matrix, std::span<const NodeId> rows) {
  matrix.check_rows(rows);
  SparseMatrix taken;
  taken.width = matrix.width;
  for (const NodeId row : rows) taken.offsets.push_back(taken.offsets.back() + matrix.length(row));
  taken.columns.resize(taken.offsets.back());
  taken.values.resize(taken.offsets.back());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint64_t first = matrix.offsets[rows[i]];
    std::copy_n(matrix.columns.data() + first, taken.length(i),
                taken.columns.data() + taken.offsets[i]);
    std::copy_n(matrix.values.data() + first, taken.length(i),
                taken.values.data() + taken.offsets[i]);
  }
  return taken;
}

struct Transposed {
  SparseMatrix matrix;
  std::vector<std::uint64_t> origins;  // each entry's number before
};

inline Transposed transpose(const SparseMatrix& matrix) {
  Transposed result{{std::vector<std::uint64_t>(matrix.width + 1), matrix.columns, matrix.values,
                     matrix.height()},
                    std::vector<std::uint64_t>(matrix.entries())};
  auto& offsets = result.matrix.offsets;
  for (const NodeId column : matrix.columns) ++offsets[column];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (std::size_t row = matrix.height(); row-- > 0;) {
    for (std::uint64_t entry = matrix.offsets[row + 1]; entry-- > matrix.offsets[row];) {
      const std::uint64_t place = --offsets[matrix.columns[entry]];
      result.matrix.columns[place] = row;
      result.matrix.values[place] = matrix.values[entry];
      result.origins[place] = entry;
    }
  }
  return result;
}

}  // namespace netemb
