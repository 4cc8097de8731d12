// A file of labels: a node and a label on each line. A node with several has several lines, or,
// where there is no header, all of them on one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "netemb/graph/id_index.hpp"
#include "netemb/graph/labels.hpp"
#include "netemb/io/label_columns.hpp"
#include "netemb/io/text_rows.hpp"

namespace netemb {
namespace detail {

// How programs write a label that is not known. NA is a label beside codes such as EU, and None
// beside other words.
inline std::string missing_marks(const Table& head, std::size_t column) {
  const auto is_code = [](std::string_view cell) {
    return cell != "NA" && cell.size() == 2 &&
           std::ranges::all_of(cell, [](char c) { return c >= 'A' && c <= 'Z'; });
  };
  const auto is_word = [](std::string_view cell) { return !cell.empty() && !is_value(cell); };
  const auto cells = head.column(column);
  return concat("NaN nan N/A n/a #N/A <NA> NULL null \\N",
                std::ranges::any_of(cells, is_code) ? "" : " NA",
                std::ranges::any_of(cells, is_word) ? "" : " None");
}

}  // namespace detail

// A node whose label is blank or unknown is left out.
inline NodeLabels read_labels(const std::string& path, const AskedColumns& asked,
                              Progress& progress) {
  TextRows rows(path, {}, progress);
  const Table& head = rows.head();
  const PeekedLines::Line& top = rows.lines().head()[0];
  if (top.text.starts_with('{') || top.text.starts_with('['))
    rows.lines().fail_at(top.number, "this is JSON; load it, and pass the mapping");
  if (const auto header = find_label_header(head, asked)) rows.take_first_row_as_header(*header);
  LabelColumns columns;
  try {
    columns = choose_label_columns(head, asked);
  } catch (const InputError& error) {
    rows.lines().fail_at(top.number, error.what());
  }
  const std::string missing = detail::missing_marks(head, columns.label.value_or(1));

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
      const std::string_view label = fields[i];
      if (i == columns.node || i != columns.label.value_or(i)) continue;
      if (label.empty() || is_one_of(label, missing)) continue;
      if (!asked.label && (label.starts_with('[') || label.find_first_of("|;") != label.npos)) {
        throw InputError(excerpt(label), " seems to list several labels; give each a line, or set ",
                         "label_column to take it as one");
      }
      if (!columns.label && fields.size() > 2 && rows.delimiter() == ' ' && !is_number(label)) {
        throw InputError("this may be several labels, or one with a space in it; give each label ",
                         "a line, with a comma or a tab before it");
      }
      labels.node.push_back(nodes.intern(fields[columns.node]));
      labels.name.push_back(names.intern(label));
    }
  });
  if (labels.node.empty()) rows.lines().fail("no line has both a node and a label");
  labels.nodes = std::move(nodes).release();
  labels.names = std::move(names).release();
  return labels;
}

}  // namespace netemb
