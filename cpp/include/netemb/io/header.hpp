// Whether one of the first rows of a file is a header. Wrongly taking one loses an edge, and
// wrongly leaving one adds two nodes, so the row must differ from the rows below in a way that data
// seldom does. The summary shows the names that were taken.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/io/column_names.hpp"
#include "netemb/io/columns.hpp"
#include "netemb/io/delimiter.hpp"
#include "netemb/io/numbers.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {

using Rows = std::span<const Strings>;

// Such as 0, 1, 2 or step1, step2, step3.
inline bool is_numbered_series(const Strings& names) {
  if (names.size() < 2 || !(names[0].ends_with('0') || names[0].ends_with('1'))) return false;
  const std::string_view stem(names[0].data(), names[0].size() - 1);
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (names[i] != concat(stem, i + (names[0].back() - '0'))) return false;
  }
  return true;
}

namespace detail {

template <class Test>
bool any_cell(Rows rows, std::size_t column, const Test& test) {
  return std::ranges::any_of(
      rows, [&](const Strings& row) { return column < row.size() && test(row[column]); });
}

// Whether one of the row's first two fields is found again below, as a node would be.
inline bool recurs(const Strings& row, Rows below) {
  const auto ends = std::span(row).first(std::min<std::size_t>(row.size(), 2));
  return std::ranges::any_of(below, [&](const Strings& other) {
    return other != row && std::ranges::any_of(ends, [&](const std::string& end) {
             return !end.empty() && std::ranges::find(other, end) != other.end();
           });
  });
}

inline bool is_value(std::string_view cell) {
  return is_number(cell) || is_one_of(lowercase(cell), "na n/a null none");
}

inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

// The text with each number and lone letter masked: node1 and node27 have one shape.
inline std::string shape_of(std::string_view text) {
  const auto is_letter = [&](std::size_t i) {
    return i < text.size() && (text[i] | 32) >= 'a' && (text[i] | 32) <= 'z';
  };
  std::string shape;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool capital = i > 0 && text[i] < 'a' && text[i - 1] >= 'a';  // the A of nodeA
    const bool lone = is_letter(i) && !is_letter(i + 1) && (capital || !is_letter(i - 1));
    if (!is_digit(text[i]) && !lone) {
      shape += text[i];
    } else if (!shape.ends_with('\n')) {
      shape += '\n';
    }
  }
  return shape;
}

// source and target always name columns; node1 and node2 do unless the ids below look like them.
inline bool names_ends(const Strings& row, Rows below) {
  const auto ends = find_named_ends(row);
  if (!ends) return false;
  const std::string& name = row[ends->source];
  const Strings words = words_of(name);
  if (words.size() == 1) return ends->spelled;
  const std::string shape = shape_of(name);
  const auto alike = [&](const std::string& cell) {
    return cell != name && shape_of(cell) == shape;
  };
  if (any_cell(below, ends->source, alike) || any_cell(below, ends->target, alike)) return false;
  if (ends->spelled) return !has_digit(name);
  if (below.empty() || recurs(row, below) || words.size() > 3) return false;
  const bool familiar =
      kind_of(words) || has_word(words, vocabulary::kRoles) || has_word(words, vocabulary::kKeys);
  return familiar || (words.size() == 2 && !any_cell(below, ends->source, has_digit));
}

// Whether the options name columns and this row has them all.
inline bool has_asked_names(const Strings& row, const ReadOptions& options) {
  bool any = false;
  for (const auto* asked :
       {&options.source_column, &options.target_column, &options.weight_column}) {
    if (!*asked || is_digits(**asked)) continue;
    if (!find_name(row, **asked)) return false;
    any = true;
  }
  return any;
}

// Words above numbers, words above codes such as u17, or familiar words such as buyer and seller.
inline bool stands_apart(const Strings& row, Rows below) {
  if (below.empty()) return names_nodes(row[0]) && names_nodes(row[1]);
  const auto all_below = [&](std::size_t column, const auto& test) {
    const auto fails = [&](const std::string& cell) { return !cell.empty() && !test(cell); };
    return any_cell(below, column, test) && !any_cell(below, column, fails);
  };
  if (row[0].empty() && row.size() > 2 && all_below(0, is_digits)) return true;  // row numbers
  // pandas names columns 0, 1, ... when it has no better names.
  if (row[0] == "0" && is_numbered_series(row) && !any_cell(below, 0, is_number) &&
      !any_cell(below, 1, is_number))
    return true;
  if (std::ranges::any_of(row, is_value)) return false;
  if (row[0].empty() && row.size() > 2) return true;  // above row names
  if (recurs(row, below)) return false;
  for (std::size_t i = 0; i < std::min<std::size_t>(row.size(), 64); ++i) {
    if (!row[i].empty() && all_below(i, is_value) && any_cell(below, i, is_number)) return true;
  }
  if (names_nodes(row[0]) && names_nodes(row[1])) return true;
  return below.size() > 2 && std::ranges::none_of(row, has_digit) && all_below(0, has_digit) &&
         all_below(1, has_digit);
}

}  // namespace detail

// Whether the names alone show the row to be a header.
inline bool is_named_header(const Strings& row, Rows below, const ReadOptions& options) {
  return detail::has_asked_names(row, options) || detail::names_ends(row, below);
}

// The position of the header, if it is among the first `depth` rows. Rows above it are titles.
// With `forced` there is known to be one.
inline std::optional<std::size_t> find_header(Rows rows, std::size_t depth, bool forced,
                                              const ReadOptions& options) {
  // A title as wide as the header could be an edge, so the header must then be beyond doubt.
  const auto is_titled = [&](std::size_t header) {
    const Rows below = rows.subspan(header + 1);
    return std::ranges::all_of(rows.first(header), [&](const Strings& title) {
      if (title.size() == 1) return true;
      if (std::ranges::all_of(title, is_number) || detail::recurs(title, below)) return false;
      if (title.size() != rows[header].size()) return true;
      const auto ends = find_named_ends(rows[header]);
      return (ends && ends->spelled) || detail::has_asked_names(rows[header], options) ||
             (header == 1 && below.size() > 2 &&
              !detail::any_cell(below, 0, std::not_fn(is_number)));
    });
  };
  depth = std::min(depth, rows.size());
  // The lowest named row, for a title may well read "Links from pages to pages".
  for (std::size_t i = depth; i-- > 0;) {
    const bool repeated = std::find(rows.begin(), rows.begin() + i, rows[i]) != rows.begin() + i;
    if (!repeated && is_named_header(rows[i], rows.subspan(i + 1), options) && is_titled(i)) {
      return i;
    }
  }
  for (std::size_t i = 0; i < depth; ++i) {
    if (rows[i].size() < 2) continue;
    if (forced) return i;
    if (detail::stands_apart(rows[i], rows.subspan(i + 1)) && is_titled(i)) return i;
  }
  return {};
}

}  // namespace netemb
