// Which row of a file of labels is its header, and which columns hold the nodes and the labels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/io/header.hpp"

namespace netemb {

// Each is a name, or a position from 0.
struct AskedColumns {
  std::optional<std::string> node = {};
  std::optional<std::string> label = {};
};

struct LabelColumns {
  std::size_t node = 0;
  std::optional<std::size_t> label;  // empty if all the other fields are labels
};

namespace detail {

// 2 for a name that surely means labels, 1 for one that may, and 0 for any other.
inline int label_rank(std::string_view name) {
  const Strings words = words_of(name);
  if (words.empty()) return 0;
  if (is_one_of(words.back(), "label labels class classes")) return 2;
  return is_one_of(words.back(),
                   "category categories group groups community cluster type kind target topic "
                   "subject tag genre")
             ? 1
             : 0;
}

// What pandas and R call their row names.
inline bool names_index(std::string_view name) {
  return name.empty() || name == "index" || name.starts_with("Unnamed: ");
}

inline bool names_labelled(std::string_view name) {
  return label_rank(name) == 0 && !names_index(name) &&
         (names_nodes(name) || has_word(words_of(name), vocabulary::kKeys));
}

inline std::size_t asked_column(const Table& head, const std::string& asked) {
  const std::optional<std::size_t> found =
      is_digits(asked) ? parse_count(asked) : find_name(head.names, asked);
  if (!found || *found >= head.width()) throw InputError("there is no column ", excerpt(asked));
  return *found;
}

inline std::optional<std::size_t> likely_labels(const Table& head) {
  for (const int rank : {2, 1}) {
    const auto count = std::ranges::count(head.names, rank, label_rank);
    if (count > 1) break;
    if (count == 1) return std::ranges::find(head.names, rank, label_rank) - head.names.begin();
  }
  return {};
}

// Among the columns of a header that are not `label`.
inline std::size_t likely_nodes(const Table& head, std::optional<std::size_t> label) {
  std::vector<std::size_t> others;
  std::vector<std::size_t> named;
  for (std::size_t i = 0; i < head.names.size(); ++i) {
    if (i != label) others.push_back(i);
    const Strings words = words_of(head.names[i]);
    if (i != label && !words.empty() && is_one_of(words.back(), "node vertex id name"))
      named.push_back(i);
  }
  if (head.names.size() < 3) return label == 0 ? 1 : 0;
  if (named.size() == 1) return named[0];
  const auto firsts = head.column(others[0]);
  const bool counts_rows =
      names_index(head.names[others[0]]) && std::ranges::all_of(firsts, is_digits);
  if (named.empty() && !counts_rows) return others[0];
  throw InputError("it is not clear which column has the nodes; set node_column, or write one ",
                   "node and one label on each line");
}

}  // namespace detail

// For a table in which the general rules saw none: "name,team" above "ada,red" is a header, and
// "ada,group" above "bob,group" is not.
inline std::optional<std::size_t> find_label_header(const Table& head, const AskedColumns& asked) {
  const auto first =
      std::ranges::find_if(head.rows, [](const auto& row) { return row.size() > 1; });
  const std::size_t at = first - head.rows.begin();
  if (!head.names.empty() || at >= std::min(head.rows.size(), kHeaderRows)) return {};
  const Strings& row = *first;
  for (const auto& name : {asked.node, asked.label}) {
    if (name && !is_digits(*name)) return at;
  }
  const bool names_node = row[0].empty() || detail::names_labelled(row[0]);
  // A pandas Series without a name.
  if (row[1] == "0" && (row[0].empty() || is_one_of(row[0], "node id"))) return at;
  if (std::ranges::any_of(row, detail::has_digit) ||
      detail::recurs(row, Rows(head.rows).subspan(at + 1)))
    return {};
  const bool swapped = detail::label_rank(row[0]) > 0 && detail::names_labelled(row[1]);
  return names_node || detail::label_rank(row[1]) > 0 || swapped ? std::optional(at) : std::nullopt;
}

inline LabelColumns choose_label_columns(const Table& head, const AskedColumns& asked) {
  LabelColumns columns;
  columns.label =
      asked.label ? detail::asked_column(head, *asked.label) : detail::likely_labels(head);
  // In "target,team" or "group,owner" the first column is still the node.
  if (!asked.label && head.names.size() == 2 && !detail::names_labelled(head.names[1]))
    columns.label.reset();
  columns.node = asked.node ? detail::asked_column(head, *asked.node)
                            : detail::likely_nodes(head, columns.label);
  if (columns.label == columns.node) {
    if (asked.label) throw InputError("node_column and label_column are the same column");
    columns.label.reset();
  }
  if (columns.label) return columns;
  std::vector<std::size_t> left;
  for (std::size_t i = 0; i < head.names.size(); ++i) {
    if (i != columns.node && !detail::names_index(head.names[i])) left.push_back(i);
  }
  const bool is_wide_table = !head.rows.empty() && std::ranges::all_of(head.rows, [&](auto& row) {
    return row.size() > 2 && row.size() == head.rows[0].size();
  });
  if (left.size() == 1) return {columns.node, left[0]};
  if (head.names.size() <= 2 && !is_wide_table) return columns;
  throw InputError("it is not clear which column has the labels; set label_column, or write one ",
                   "node and one label on each line");
}

}  // namespace netemb
