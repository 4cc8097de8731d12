// Adjacency lists: each line is a node and then its neighbours, if it has any.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "netemb/base/error.hpp"
#include "netemb/graph/builder.hpp"
#include "netemb/io/layout.hpp"

namespace netemb {

// What separates the neighbours in a file such as "1<tab>2,3,4", where they share one field.
inline std::optional<char> packed_delimiter(const Table& table) {
  const auto cells = table.column(1);
  for (const char delimiter : {',', ';', ' '}) {
    const auto is_packed = [&](std::string_view cell) { return cell.find(delimiter) != cell.npos; };
    if (std::ranges::none_of(cells, is_packed) || std::ranges::any_of(table.column(0), is_packed)) {
      continue;
    }
    const auto sources = table.distinct(0);
    if (table.width() != 2 || sources.size() != table.rows.size()) return {};
    const bool numbered = std::ranges::all_of(sources, is_digits);
    FieldSplitter splitter(delimiter);
    if (std::ranges::all_of(cells, [&](std::string_view cell) {
          splitter.split(cell);
          return std::ranges::all_of(splitter.fields(), [&](std::string_view part) {
            return sources.contains(part) || (numbered && is_digits(part));
          });
        })) {
      return delimiter;
    }
  }
  return {};
}

namespace detail {

// Three fields a row, the last a number: with a repeated first node, or unlike the ids.
inline bool is_weighted_edge_list(const Table& table) {
  const auto thirds = table.column(2);
  if (thirds.empty() || table.width() != 3 || thirds.size() != table.rows.size()) return false;
  if (!std::ranges::all_of(thirds, is_number)) return false;
  const auto sources = table.distinct(0);
  const auto seconds = table.distinct(1);
  const auto is_source = [&](std::string_view cell) { return sources.contains(cell); };
  const auto is_node = [&](std::string_view cell) {
    return is_source(cell) || seconds.contains(cell);
  };
  const bool apart = std::ranges::none_of(thirds, is_node) || table.distinct(2).size() == 1;
  return !table.names.empty() || sources.size() < table.rows.size() ||
         std::ranges::none_of(sources, is_number) ||
         (std::ranges::all_of(sources, is_digits) && !std::ranges::all_of(thirds, is_digits)) ||
         (apart && std::ranges::any_of(seconds, is_source));
}

}  // namespace detail

inline Graph read_adjacency_text(PeekedLines& lines, const ReadOptions& options, Progress& progress,
                                 int threads) {
  if (options.weighted == true || options.source_column || options.target_column ||
      options.weight_column) {
    throw InputError(lines.name(), ": an adjacency list has neither weights nor columns to choose");
  }
  const Layout layout = find_layout(lines, options, true);
  const Table& table = layout.table;
  const bool has_attributes = std::ranges::any_of(table.column(2), [](std::string_view cell) {
    return cell.starts_with("{'") || cell == "{}";
  });
  if (has_attributes || (!options.weighted && detail::is_weighted_edge_list(table))) {
    lines.fail_at(layout.numbers[0], "this seems to be an edge list with weights; set ",
                  "format='edgelist', or weighted=False if every field is a node");
  }
  const auto firsts = table.column(0);
  const bool colons = !firsts.empty() && std::ranges::all_of(firsts, [](std::string_view cell) {
    return cell.size() > 1 && cell.ends_with(':');
  });
  const std::optional<char> packed = packed_delimiter(table);

  GraphBuilder builder(options.bipartite.value_or(false), threads);
  CommentFilter comments(layout, options, 0);
  FieldSplitter splitter(layout.delimiter);
  FieldSplitter unpacker(packed.value_or(' '));
  lines.locating_errors([&] {
    for (std::string_view line; lines.next(line);) {
      const bool marked = is_marked(line);
      const Fields fields = without_remark(lines.split(line, splitter), layout.delimiter);
      if (lines.number() <= layout.preamble || fields.empty()) continue;
      if (marked && comments.is_comment(fields, true)) continue;
      if (lines.ran_on()) lines.fail("a quoted id runs over the end of its line");
      std::string_view node = fields[0];
      if (colons && node.ends_with(':')) node.remove_suffix(1);
      if (node.empty()) lines.fail("the first field is empty");
      Fields neighbours = fields.subspan(1);
      if (packed && neighbours.size() == 1) {
        unpacker.split(neighbours[0]);
        neighbours = unpacker.fields();
      }
      if (neighbours.empty()) builder.add_node(node);
      for (const std::string_view neighbour : neighbours) {
        if (!neighbour.empty()) builder.add_edge(node, neighbour);
      }
    }
    if (builder.edges().size == 0) lines.fail("the file has no edges");
  });
  Graph graph = std::move(builder).build(options, progress);
  graph.notes = layout_notes(table.names.empty() ? "" : "header skipped", layout, comments);
  return graph;
}

}  // namespace netemb
