// Reads a collection from a TU folder, or from an edge list with a graph column.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/io/collection_table.hpp"
#include "netemb/io/layout.hpp"
#include "netemb/io/peeked_lines.hpp"
#include "netemb/io/tu_folder.hpp"

namespace netemb {
namespace detail {

inline bool is_folder(const std::string& path) {
  std::error_code ignored;  // opening it reports what is wrong
  return std::filesystem::is_directory(path, ignored);
}

// A first row that names the graphs' column is a header, whatever else it holds.
inline Layout collection_layout(PeekedLines& lines, CollectionReadOptions options) {
  Layout layout = find_layout(lines, options, false);
  if (options.header || !layout.table.names.empty() || layout.table.rows.empty()) return layout;
  const Strings& first = layout.table.rows[0];
  const bool by_name = options.graph_column && !is_digits(*options.graph_column);
  if (by_name ? !find_name(first, *options.graph_column)
              : std::ranges::none_of(first, names_graphs)) {
    return layout;
  }
  options.header = true;
  return find_layout(lines, options, false);
}

// pandas writes 7 as 7.0 in a column with gaps, such as the targets beside lone nodes.
inline void refuse_mixed_numbers(const Table& table, const CollectionColumns& columns) {
  const auto has_points = [&](std::size_t column) {
    const auto cells = table.column(column);
    return !cells.empty() && std::ranges::all_of(cells, [](std::string_view id) {
      return id.ends_with(".0") && is_digits(id.substr(0, id.size() - 2));
    });
  };
  const bool sources = has_points(columns.source);
  if (sources != has_points(columns.target) &&
      std::ranges::any_of(table.column(sources ? columns.target : columns.source), is_digits)) {
    throw InputError("one column has ids such as 7 and the other such as 7.0, which would be two ",
                     "nodes; write them alike");
  }
}

inline Collection read_collection_text(const std::string& path,
                                       const CollectionReadOptions& options, Progress& progress,
                                       int threads) {
  PeekedLines lines(path, options.skip_lines, progress);
  if (lines.head().empty()) lines.fail("the file is empty");
  const Layout layout = collection_layout(lines, options);
  const Table& table = layout.table;
  CollectionColumns columns;
  try {
    columns = choose_collection_columns(table, options);
    refuse_mixed_numbers(table, columns);
  } catch (const InputError& error) {
    lines.fail_at(table.names.empty() && !table.rows.empty() ? layout.numbers[0] : layout.preamble,
                  error.what());
  }
  const std::size_t width = table.names.empty() ? table.width() : table.names.size();
  CollectionBuilder builder(columns);
  CommentFilter comments(layout, options, columns.graph);
  FieldSplitter splitter(layout.delimiter);
  lines.locating_errors([&] {
    for (std::string_view line; lines.next(line);) {
      const bool marked = is_marked(line);
      const Fields fields = without_remark(lines.split(line, splitter), layout.delimiter);
      if (lines.number() <= layout.preamble || fields.empty()) continue;
      if (marked && comments.is_comment(fields, fields.size() == width)) continue;
      if (std::ranges::equal(fields, table.names)) continue;  // files joined end to end
      if (fields.size() > width) {
        lines.fail(fields.size(), " fields, where the rows above have ", width,
                   "; quote ids that hold the delimiter");
      }
      builder.add([&](std::size_t column, bool is_label) {
        const std::string_view text = column < fields.size() ? fields[column] : "";
        return is_label ? label_cell(text) : Cell{text};
      });
    }
  });
  try {
    Collection graphs = std::move(builder).build(progress, threads);
    graphs.notes = layout_notes(graphs.notes, layout, comments);
    return graphs;
  } catch (const InputError& error) {
    throw InputError(lines.name(), ": ", error.what());
  }
}

}  // namespace detail

// The files that `read_collection` reads, which no output may replace.
inline std::vector<std::string> collection_files(const std::string& path) {
  return detail::is_folder(path) ? TuFolder(path).files() : std::vector{path};
}

// "-" is standard input.
inline Collection read_collection(const std::string& path, const CollectionReadOptions& options,
                                  Progress& progress, int threads) {
  check_options(options);
  if (!detail::is_folder(path))
    return detail::read_collection_text(path, options, progress, threads);
  const auto defaults = describe_options<CollectionReadOptions>();
  const auto given = describe_options(options);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].value == defaults[i].value) continue;
    throw InputError("the option ", given[i].spec.name, " does not apply to a TU folder");
  }
  return TuFolder(path).read(progress, threads);
}

}  // namespace netemb
