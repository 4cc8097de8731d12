// A file of labels: a node and a label on each line. A node with several has several lines, or,
// where there is no header, all of them on one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/graph/id_index.hpp"
#include "netemb/graph/labels.hpp"
#include "netemb/io/text_rows.hpp"

namespace netemb {
namespace detail {

inline bool names_labels(std::string_view name) {
  return has_word(words_of(name),
                  "label labels class classes category categories group groups community cluster "
                  "type kind target y topic subject tag split");
}

inline bool names_labelled(std::string_view name) {
  return !names_labels(name) && (names_nodes(name) || has_word(words_of(name), vocabulary::kKeys));
}

// "name,team" above "ada,red" is a header, and "ada,group" above "bob,group" is not.
inline bool has_label_header(const Table& head) {
  if (!head.names.empty() || head.rows.size() < 2) return false;
  const Strings& first = head.rows[0];
  if (first.size() < 2 || std::ranges::any_of(first, has_digit)) return false;
  return !recurs(first, Rows(head.rows).subspan(1)) &&
         (first[0].empty() || names_labelled(first[0]) || names_labels(first[1]) ||
          (names_labels(first[0]) && names_labelled(first[1])));
}

struct LabelColumns {
  std::size_t node = 0;
  std::optional<std::size_t> label;  // empty if all the other fields are labels
};

inline LabelColumns choose_label_columns(const Table& head,
                                         const std::optional<std::string>& asked) {
  const Strings& names = head.names;
  LabelColumns columns;
  std::vector<std::size_t> likely;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names_labels(names[i])) likely.push_back(i);
  }
  if (names.size() > 2 && names[0].empty() && names_labelled(names[1])) columns.node = 1;
  if (asked) {
    columns.label = is_digits(*asked) ? parse_count(*asked) : find_name(names, *asked);
    if (!columns.label) throw InputError("there is no column ", excerpt(*asked));
  } else if (names.size() == columns.node + 2) {
    const bool swapped = likely == std::vector{columns.node} && names_labelled(names.back());
    columns.label = columns.node + (swapped ? 0 : 1);
  } else if (likely.size() == 1) {
    columns.label = likely[0];
  } else if (!names.empty() || std::ranges::all_of(head.rows, [&](const Strings& row) {
               return row.size() > 2 && row.size() == head.rows[0].size();
             })) {
    throw InputError("it is not clear which column has the labels; set label_column, or write ",
                     "one node and one label on each line");
  }
  if (columns.label == columns.node) ++columns.node;
  return columns;
}

}  // namespace detail

// `column` is the labels' name or position from 0. A node whose label is blank is left out.
inline NodeLabels read_labels(const std::string& path, const std::optional<std::string>& column,
                              Progress& progress) {
  TextRows rows(path, {}, progress);
  const Table& head = rows.head();
  const bool first_row_has_column =
      column && !is_digits(*column) && head.names.empty() && !head.rows.empty();
  if (first_row_has_column || detail::has_label_header(head)) rows.take_first_row_as_header();
  const detail::LabelColumns columns =
      rows.lines().locating_errors([&] { return detail::choose_label_columns(head, column); });

  NodeLabels labels;
  IdIndex nodes;
  IdIndex names;
  rows.read([&](Fields fields) {
    if (!head.names.empty() && fields.size() > head.names.size()) {
      throw InputError(fields.size(), " fields, where the header has ", head.names.size(),
                       "; quote what holds the delimiter");
    }
    if (fields.size() <= columns.node || fields[columns.node].empty())
      throw InputError("the node is missing");
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (i == columns.node || i != columns.label.value_or(i) || fields[i].empty()) continue;
      labels.node.push_back(nodes.intern(fields[columns.node]));
      labels.name.push_back(names.intern(fields[i]));
    }
  });
  if (labels.node.empty()) rows.lines().fail("no line has both a node and a label");
  labels.nodes = std::move(nodes).release();
  labels.names = std::move(names).release();
  return labels;
}

}  // namespace netemb
