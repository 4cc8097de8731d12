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
#include "netemb/io/text_rows.hpp"
#include "netemb/io/tu_folder.hpp"

namespace netemb {
namespace detail {

inline bool is_folder(const std::string& path) {
  std::error_code ignored;  // opening it reports what is wrong
  return std::filesystem::is_directory(path, ignored);
}

// A first row that names the graphs' column is a header, whatever else it holds.
inline bool hides_header(const Table& table, const CollectionReadOptions& options) {
  if (options.header || !table.names.empty() || table.rows.empty()) return false;
  const Strings& first = table.rows[0];
  if (!options.graph_column) return std::ranges::any_of(first, names_graphs);
  if (!is_digits(*options.graph_column)) return find_name(first, *options.graph_column).has_value();
  const std::size_t at = parse_count(*options.graph_column).value_or(first.size());
  return at < first.size() && names_graphs(first[at]) &&
         std::ranges::count(table.column(at), first[at]) == 1;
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
  TextRows rows(path, options, progress);
  const Table& table = rows.head();
  if (hides_header(table, options)) rows.take_first_row_as_header();
  const auto naming_file = [&](const auto& work) {
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError(rows.lines().name(), ": ", error.what());
    }
  };
  CollectionBuilder builder(naming_file([&] {
    const CollectionColumns columns = choose_collection_columns(table, options);
    refuse_mixed_numbers(table, columns);
    return columns;
  }));
  const std::size_t width = table.names.empty() ? table.width() : table.names.size();
  // R writes NA for a gap, which in a column of numbers cannot be anything else.
  std::vector<bool> numeric(width);
  for (std::size_t i = 0; i < width; ++i)
    numeric[i] = std::ranges::all_of(table.column(i), is_value);
  std::string spare;
  rows.read([&](Fields fields) {
    if (fields.size() > width) {
      throw InputError(fields.size(), " fields, where the rows above have ", width,
                       "; quote ids that hold the delimiter");
    }
    builder.add([&](std::size_t column, bool is_label) {
      const std::string_view text = column < fields.size() ? fields[column] : "";
      if (text == "NA" && numeric[column]) return Cell{};
      return is_label ? label_cell(text, spare) : Cell{text};
    });
  });
  return naming_file([&] { return std::move(builder).build(progress, threads); });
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
