// Which columns of a table hold the sources, targets and weights, judged from their names and the
// first rows. Files, data frames and arrays all go through here. Where two readings are likely and
// would give different graphs, the error says which option settles it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/edge_list.hpp"
#include "netemb/graph/ids.hpp"
#include "netemb/io/column_names.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/io/numbers.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {

inline constexpr std::size_t kSampleRows = 200;

// The top of a table. A row may lack its last cells.
struct Table {
  Strings names;  // empty without a header
  std::vector<Strings> rows;

  std::size_t width() const {
    std::size_t most = names.size();
    for (const Strings& row : rows) most = std::max(most, row.size());
    return most;
  }

  // The cells that are not empty.
  std::vector<std::string_view> column(std::size_t index) const {
    std::vector<std::string_view> cells;
    for (const Strings& row : rows) {
      if (index < row.size() && !row[index].empty()) cells.emplace_back(row[index]);
    }
    return cells;
  }

  std::unordered_set<std::string_view> distinct(std::size_t index) const {
    const auto cells = column(index);
    return {cells.begin(), cells.end()};
  }

  std::string_view name(std::size_t index) const {
    return index < names.size() ? names[index] : std::string_view();
  }

  // The column as an option would name it.
  std::string label(std::size_t index) const {
    return name(index).empty() ? concat(index) : excerpt(name(index));
  }
};

struct Columns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> direction;  // Gephi's Type
  std::string notes;                     // for the summary
  std::string two_kinds;                 // the ends' names, if they suggest a bipartite graph
};

inline Direction parse_direction(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "directed") return Direction::kDirected;
  return word == "undirected" || word == "mutual" ? Direction::kUndirected : Direction::kUnstated;
}

// The column with this name, in this letter case or else in any.
inline std::optional<std::size_t> find_name(const Strings& names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lowercase(name), lowercase);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

namespace detail {

inline constexpr std::string_view kNameTheEnds = "set source_column and target_column";
inline constexpr std::string_view kOrAdjacency = "or format='adjlist' for an adjacency list";

inline std::size_t asked_column(const Table& table, std::string_view option,
                                const std::string& asked) {
  if (const auto named = find_name(table.names, asked)) return *named;
  const auto position = parse_count(asked);
  if (position && *position < table.width()) return *position;
  std::string names;
  for (std::size_t i = 0; i < std::min<std::size_t>(table.names.size(), 20); ++i) {
    names += concat(i == 0 ? ": " : ", ", table.label(i));
  }
  throw InputError(option, ' ', excerpt(asked), " is not among the ", table.width(),
                   " columns (counted from 0)", names.empty() ? ", which have no header" : names);
}

// Whether a column could hold nodes, going by its name. A row number has no name or a bare key's.
inline bool may_hold_nodes(std::string_view name) {
  const Strings words = words_of(name);
  if (name.empty() || name == "#" || has_word(words, "unnamed edge row index")) return false;
  return names_nodes(name) ||
         (weight_name(name) > WeightName::kStrength && !has_word(words, vocabulary::kProperties));
}

// Returns whether the ends are a mere guess, from their positions.
inline bool choose_ends(const Table& table, const ReadOptions& options, Columns& columns) {
  std::vector<std::size_t> likely;
  const auto named = find_named_ends(table.names);
  if (named) likely = {named->source, named->target};
  for (std::size_t i = 0; i < table.names.size() && !named; ++i) {
    if (may_hold_nodes(table.names[i])) likely.push_back(i);
  }
  const bool asked = options.source_column || options.target_column;
  if (likely.size() > 2 && lowercase(table.names[likely[0]]) == "id" && !asked) {
    if (!names_nodes(table.names[likely[1]]) || !names_nodes(table.names[likely[2]])) {
      throw InputError("the column ", table.label(likely[0]),
                       " may number the nodes or the edges; ", kNameTheEnds);
    }
    likely.erase(likely.begin());
  }
  const auto is_arrow = [](std::string_view cell) { return is_one_of(cell, "-> --> -- - <-> =>"); };
  const bool arrows =
      table.names.empty() && table.width() > 2 && std::ranges::all_of(table.column(1), is_arrow);
  if (likely.size() < 2 && !asked &&
      (weight_name(table.name(0)) == WeightName::kWeight ||
       weight_name(table.name(1)) == WeightName::kWeight)) {
    throw InputError("the header does not name both a source and a target; ", kNameTheEnds);
  }
  if (likely.size() < 2) likely = {0, arrows ? 2U : 1U};

  const auto pick = [&](std::string_view option, const std::optional<std::string>& name) {
    return name ? std::optional(asked_column(table, option, *name)) : std::nullopt;
  };
  const auto source = pick("source_column", options.source_column);
  const auto target = pick("target_column", options.target_column);
  columns.source = source.value_or(target == likely[0] ? likely[1] : likely[0]);
  columns.target = target.value_or(source == likely[1] ? likely[0] : likely[1]);
  if (columns.source == columns.target) {
    throw InputError("source_column and target_column are the same column");
  }
  return !named && !asked;
}

// Whether every row is a distinct node and its neighbours, which list it in turn.
inline bool is_mutual_adjacency(const Table& table) {
  std::unordered_map<std::string_view, const Strings*> row_of;
  for (const Strings& row : table.rows) {
    if (row.size() != 3 || row[1] == row[2] || !row_of.emplace(row[0], &row).second) return false;
  }
  std::size_t mutual = 0;
  for (const Strings& row : table.rows) {
    for (const std::size_t i : {1, 2}) {
      const auto other = row_of.find(row[i]);
      if (other == row_of.end()) continue;
      if (row[i] == row[0] || ((*other->second)[1] != row[0] && (*other->second)[2] != row[0])) {
        return false;
      }
      ++mutual;
    }
  }
  return mutual > table.rows.size();
}

// The rows of a matrix begin with the names of its columns.
inline void refuse_matrix(const Table& table) {
  if (table.names.size() < 3 || table.rows.size() < 2) return;
  const auto firsts = table.column(0);
  if (firsts.size() == std::min(table.names.size() - 1, kSampleRows) &&
      std::equal(firsts.begin(), firsts.end(), table.names.begin() + 1)) {
    throw InputError("this is an adjacency matrix, not a list of edges; pass it as ",
                     "pandas.read_csv(path, index_col=0)");
  }
}

// Guessed ends are wrong if the nodes go on in other columns, as in triples or lists.
inline void refuse_more_nodes(const Table& table, const Columns& columns) {
  const std::size_t width = table.width();
  if (width <= 2) return;
  const auto sources = table.distinct(columns.source);
  const auto targets = table.distinct(columns.target);
  const auto is_node = [&](std::string_view cell) {
    if (is_digits(cell)) return table.names.empty() && cell.size() > 4 && cell[0] == '0';
    return (sources.contains(cell) || targets.contains(cell)) && !is_number(cell);
  };
  for (std::size_t i = 0; i < std::min<std::size_t>(width, 4); ++i) {
    if (i == columns.source || i == columns.target || i == columns.weight) continue;
    if (std::ranges::any_of(table.column(i), is_node) ||
        (table.names.empty() && is_mutual_adjacency(table))) {
      throw InputError("column ", table.label(i), " (counted from 0) seems to hold nodes too; ",
                       kNameTheEnds, ", weight_column if it holds weights, ", kOrAdjacency);
    }
  }
}

// Unix times in any unit, dates such as 20240131, or years.
inline bool holds_times(const std::vector<std::string_view>& cells) {
  const auto within = [&](double low, double high) {
    return std::ranges::all_of(cells, [&](std::string_view cell) {
      const double value = parse_number(cell).value_or(0);
      return value >= low && value <= high;
    });
  };
  return within(1e8, 5e18) ||
         (std::ranges::all_of(cells, is_digits) &&
          (within(19000101, 21001231) || (cells.size() > 2 && within(1900, 2100))));
}

inline std::optional<std::size_t> guess_weight(const Table& table, const ReadOptions& options,
                                               const Columns& columns) {
  auto best = WeightName::kDistance;
  std::vector<std::size_t> found;
  for (std::size_t i = 0, width = table.width(); i < width && found.size() < 100; ++i) {
    if (i == columns.source || i == columns.target) continue;
    const WeightName rank =
        table.names.empty() ? WeightName::kUnfamiliar : weight_name(table.name(i));
    if (rank > best) continue;
    // Amounts such as $5 count, so that they are refused rather than ignored.
    const auto is_amount = [&](std::string_view cell) {
      if (rank == WeightName::kStrength) return std::ranges::any_of(cell, is_digit);
      return is_number(
          cell.substr(cell.starts_with('$') ? 1 : 0, cell.size() - (cell.ends_with('%') ? 1 : 0)));
    };
    if (rank > WeightName::kSomeWeight && std::ranges::none_of(table.column(i), is_amount))
      continue;
    if (rank < best) found.clear();
    best = rank;
    found.push_back(i);
  }
  if (found.empty()) return {};
  const std::string choose =
      concat("set weight_column=", table.label(found[0]), " or weighted=False");
  if (found.size() > 1) {
    throw InputError("several columns hold numbers (", table.label(found[0]), ", ",
                     table.label(found[1]), found.size() > 2 ? ", ..." : "",
                     "): which, if any, is the weight? For example ", choose,
                     table.names.empty() ? concat(", ", kOrAdjacency) : "");
  }
  const bool times = best == WeightName::kUnfamiliar && holds_times(table.column(found[0]));
  if ((times || best == WeightName::kDistance) && options.weighted != true) {
    throw InputError("column ", table.label(found[0]), " seems to hold ",
                     times ? "timestamps" : "distances", ": is it the weight? Please ", choose);
  }
  return found[0];
}

}  // namespace detail

inline Columns choose_columns(const Table& table, const ReadOptions& options) {
  if (table.width() < 2) throw InputError("an edge needs two columns, a source and a target");
  if (!options.source_column) detail::refuse_matrix(table);
  Columns columns;
  const bool guessed = detail::choose_ends(table, options, columns);
  if (options.weight_column && options.weighted != false) {
    columns.weight = detail::asked_column(table, "weight_column", *options.weight_column);
    if (columns.weight == columns.source || columns.weight == columns.target) {
      throw InputError("weight_column is also a column of nodes; ", detail::kNameTheEnds);
    }
  }
  if (guessed && options.weighted != true) detail::refuse_more_nodes(table, columns);
  if (!columns.weight && options.weighted != false) {
    columns.weight = detail::guess_weight(table, options, columns);
  }
  if (!columns.weight && options.weighted == true) {
    throw InputError("weighted is set, but no column seems to hold weights; set weight_column");
  }
  if (table.names.empty()) return columns;

  const auto type = find_name(table.names, "Type");
  if (type && !options.directed && type != columns.source && type != columns.target &&
      std::ranges::any_of(table.column(*type), [](std::string_view cell) {
        return parse_direction(cell) != Direction::kUnstated;
      })) {
    columns.direction = type;
  }
  columns.notes = concat("columns ", table.label(columns.source), ", ", table.label(columns.target),
                         columns.weight ? ", " + table.label(*columns.weight) : "");
  if (!options.bipartite &&
      name_two_kinds(table.name(columns.source), table.name(columns.target))) {
    columns.two_kinds = concat(table.label(columns.source), " and ", table.label(columns.target));
  }
  return columns;
}

// Asks whether user 4 is item 4, if the columns name two kinds of thing and share a number.
inline void refuse_shared_numbers(const Columns& columns, const Ids& ids, const EdgeList& edges) {
  if (columns.two_kinds.empty()) return;
  std::vector<std::uint8_t> roles(ids.size());
  for (const EdgeBlock& block : edges.blocks) {
    for (const Edge edge : block.edges) {
      roles[edge.source] |= 1;
      roles[edge.target] |= 2;
    }
  }
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (roles[row] != 3 || !is_digits(ids.text(row))) continue;
    throw InputError("the columns ", columns.two_kinds, " both hold the id ",
                     excerpt(ids.text(row)),
                     ": is that two nodes or one? Set bipartite=True for two, or bipartite=False");
  }
}

}  // namespace netemb
