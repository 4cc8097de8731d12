// Node features from text: a node and its numbers on each line, or a file of the nodes alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/io/numbers.hpp"
#include "netemb/io/text_rows.hpp"

namespace netemb {

struct FeatureTable {
  Ids nodes;
  std::vector<float> values;  // a row per node
  std::size_t width = 0;
};

namespace detail {

// Feature names, or the 0, 1, 2 that pandas writes for want of them.
inline bool names_features(const Strings& row, const Strings& next) {
  if (row.size() < 2) return false;
  const Strings names(row.begin() + 1, row.end());
  if (std::ranges::none_of(names, is_value)) return true;
  const bool word_above_number = !is_value(row[0]) && is_number(next[0]);
  return (names == Strings{"0"} || is_numbered_series(names)) &&
         (row[0].empty() || word_above_number ||
          is_one_of(lowercase(row[0]), "id node node_id name index"));
}

inline DecimalMark feature_mark(Rows rows) {
  for (const Strings& row : rows) {
    for (std::size_t i = 1; i < row.size(); ++i) {
      if (const auto mark = decimal_mark_of(row[i]); mark != DecimalMark::kUnknown) return mark;
    }
  }
  return DecimalMark::kUnknown;
}

inline float parse_feature(std::string_view text, DecimalMark mark, std::size_t column) {
  const auto refuse = [&](const char* cause) {
    throw InputError("column ", column + 1, " holds ", excerpt(text), ", which ", cause);
  };
  std::optional<double> value =
      mark == DecimalMark::kComma ? parse_marked(text, ',') : parse_plain(text);
  if (!value && is_number(text)) {
    if (mark == DecimalMark::kUnknown && decimal_mark_of(text) == DecimalMark::kUnknown) {
      refuse("has a comma that may mark decimals or thousands; write it with a point");
    }
    value = parse_number(text);
  }
  const auto number = static_cast<float>(value.value_or(NAN));
  if (!std::isfinite(number)) refuse("is not a finite number; a line is a node, then numbers");
  return number;
}

}  // namespace detail

inline FeatureTable read_features(const std::string& path, Progress& progress) {
  TextRows file(path, {}, progress);
  const Table& head = file.head();
  if (head.names.empty() && head.rows.size() > 1 &&
      detail::names_features(head.rows[0], head.rows[1])) {
    file.take_first_row_as_header();
  }
  const DecimalMark mark = detail::feature_mark(head.rows);
  FeatureTable table;
  IdIndex nodes;
  std::size_t count = 0;
  file.read([&](Fields fields) {
    if (count == 0) table.width = std::max(fields.size(), head.names.size()) - 1;
    if (table.width == 0) throw InputError("a line needs a node and then its features");
    if (fields.size() != table.width + 1) {
      throw InputError("this line has ", fields.size() - 1, " features, not ", table.width);
    }
    if (fields[0].empty()) throw InputError("the node's id is missing");
    if (nodes.intern(fields[0]) != count++) {
      throw InputError("the node ", excerpt(fields[0]), " has a second row of features");
    }
    for (std::size_t i = 1; i < fields.size(); ++i)
      table.values.push_back(detail::parse_feature(fields[i], mark, i));
  });
  if (count == 0) throw InputError(path, ": the file has no rows of features");
  table.nodes = std::move(nodes).release();
  return table;
}

// One id on each line that is not blank. It may be in quotes.
inline Strings read_id_lines(const std::string& path, Progress& progress) {
  LineReader lines(path, progress);
  FieldSplitter whole_line('\n');
  Strings ids;
  for (std::string_view line; lines.next(line);) {
    whole_line.split(line);
    if (!whole_line.fields().empty()) ids.emplace_back(whole_line.fields()[0]);
  }
  return ids;
}

}  // namespace netemb
