// MatrixMarket files, sparse or dense. Every row is a node, named by its number from 1. The rows
// and columns of a matrix that is not square are the two sides of a bipartite graph.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "netemb/base/error.hpp"
#include "netemb/graph/assemble.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/io/column_names.hpp"
#include "netemb/io/numbers.hpp"
#include "netemb/io/peeked_lines.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {

// The standard has two percent signs; the Network Repository writes one.
inline bool is_matrix_market_banner(std::string_view line) {
  const std::size_t start = line.find_first_not_of("% ");
  return line.starts_with('%') && start != line.npos &&
         lowercase(line.substr(start, 19)) == "matrixmarket matrix";
}

namespace detail {

class MatrixMarketReader {
 public:
  MatrixMarketReader(PeekedLines& lines, const ReadOptions& options)
      : lines_(lines), options_(options) {}

  Graph read(Progress& progress, int threads) {
    lines_.locating_errors([&] {
      read_banner();
      read_size();
      read_entries();
    });
    return assemble(make_ids(progress), std::move(edges_), options_, progress, threads);
  }

 private:
  void read_banner() {
    const std::string& banner = lines_.head()[0].text;
    if (!is_matrix_market_banner(banner)) return;
    const Strings words = words_of(trimmed(banner));
    dense_ = has_word(words, "array");
    symmetric_ = has_word(words, "symmetric hermitian");
    skew_ = has_word(words, "skew");
    valued_ = !has_word(words, "pattern");
    if (has_word(words, "skew complex") && options_.weighted != false) {
      lines_.fail_at(lines_.head()[0].number, skew_ ? "negative" : "complex",
                     " values cannot be weights; ", kIgnoreWeights);
    }
  }

  // Empty at the end of the file.
  Fields next_fields() {
    for (std::string_view line; lines_.next(line);) {
      if (!is_marked(line)) return lines_.split(line, splitter_);
      // How the SuiteSparse collection declares direction.
      declared_directed_ |= line.starts_with("% kind: directed");
    }
    return {};
  }

  void read_size() {
    const Fields fields = next_fields();
    if (fields.size() != (dense_ ? 2 : 3) || !std::ranges::all_of(fields, is_digits)) {
      lines_.fail("expected the size of the matrix: rows, columns", dense_ ? "" : " and entries");
    }
    const auto count = [&](int i) { return parse_count(fields[i]).value_or(UINT64_MAX); };
    rows_ = count(0);
    columns_ = count(1);
    bipartite_ = options_.bipartite.value_or(rows_ != columns_);
    check_node_count(std::max(rows_, columns_));  // first, so that their sum cannot overflow
    check_node_count(num_nodes());
    if (symmetric_ && rows_ != columns_) lines_.fail("a symmetric matrix must be square");
    entries_ = !dense_       ? count(2)
               : !symmetric_ ? rows_ * columns_
                             : rows_ * (skew_ ? rows_ - 1 : rows_ + 1) / 2;
  }

  std::uint64_t index(std::string_view field, std::uint64_t size) const {
    const std::uint64_t value = parse_count(field).value_or(0);
    if (value < 1 || value > size) lines_.fail(excerpt(field), " is not an index from 1 to ", size);
    return value - 1;
  }

  void read_entries() {
    std::uint64_t row = skew_ ? 1 : 0;  // of the next dense entry; they run down the columns
    std::uint64_t column = 0;
    for (std::uint64_t seen = 0; seen < entries_; ++seen) {
      const Fields fields = next_fields();
      if (fields.empty()) {
        lines_.fail("the file is truncated: it has ", seen, " of its ", entries_, " entries");
      }
      if (dense_) {
        const auto is_zero = [](std::string_view field) { return parse_number(field) == 0.0; };
        if (fields.size() > 2) lines_.fail("expected one value a line");
        if (!std::ranges::all_of(fields, is_zero)) add(row, column, fields[0]);
        if (++row == rows_) row = ++column * (symmetric_ ? 1 : 0) + (skew_ ? 1 : 0);
      } else {
        if (fields.size() < 2) lines_.fail("expected a row and a column");
        if (!valued_) valued_ = fields.size() > 2;
        const std::uint64_t source = index(fields[0], rows_);
        add(source, index(fields[1], columns_), fields.size() > 2 ? fields[2] : "");
      }
    }
    if (!next_fields().empty()) lines_.fail("more entries than the ", entries_, " declared");
    if (edges_.size == 0) lines_.fail("the file has no edges");
  }

  void add(std::uint64_t row, std::uint64_t column, std::string_view value) {
    std::optional<float> weight;
    if (options_.weighted.value_or(valued_ != false)) {
      weight = checked_weight(parse_weight(value, DecimalMark::kPoint));
    }
    const auto edge = [&](std::uint64_t from, std::uint64_t to) {
      return Edge{static_cast<NodeId>(from), static_cast<NodeId>(bipartite_ ? rows_ + to : to)};
    };
    edges_.add(edge(row, column), weight,
               symmetric_ && !bipartite_ ? Direction::kUndirected
               : declared_directed_      ? Direction::kDirected
                                         : Direction::kUnstated);
    if (symmetric_ && bipartite_ && row != column) edges_.add(edge(column, row), weight);
  }

  std::uint64_t num_nodes() const {
    return bipartite_ ? rows_ + columns_ : std::max(rows_, columns_);
  }

  std::shared_ptr<const Ids> make_ids(Progress& progress) const {
    auto ids = std::make_shared<Ids>();
    progress.begin({"naming", "nodes", num_nodes()});
    for (std::uint64_t node = 0; node < num_nodes(); ++node) {
      if (node % (1 << 16) == 0) progress.update(node);
      const bool is_column = bipartite_ && node >= rows_;
      ids->push_back(std::to_string(node - (is_column ? rows_ : 0) + 1));
      if (bipartite_) ids->sides.push_back(is_column ? 1 : 0);
    }
    return ids;
  }

  PeekedLines& lines_;
  const ReadOptions& options_;
  FieldSplitter splitter_{' ', false};
  EdgeList edges_;
  std::uint64_t rows_ = 0;
  std::uint64_t columns_ = 0;
  std::uint64_t entries_ = 0;
  std::optional<bool> valued_;  // without a banner, the first entry tells
  bool dense_ = false;
  bool symmetric_ = false;
  bool skew_ = false;
  bool bipartite_ = false;
  bool declared_directed_ = false;
};

}  // namespace detail

inline Graph read_matrix_market(PeekedLines& lines, const ReadOptions& options, Progress& progress,
                                int threads) {
  return detail::MatrixMarketReader(lines, options).read(progress, threads);
}

}  // namespace netemb
