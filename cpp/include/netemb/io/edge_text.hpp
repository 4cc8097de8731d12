// Edge lists: one edge a line, as CSV, TSV or blank-separated text. That covers the files of SNAP,
// KONECT, Gephi, STRING, Neo4j and networkx, whose own declarations are honoured.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "netemb/base/error.hpp"
#include "netemb/graph/builder.hpp"
#include "netemb/io/adjacency_text.hpp"
#include "netemb/io/layout.hpp"

namespace netemb {
namespace detail {

// The value of `key` in {'weight': 2} or {'weight': np.float64(2.0)}.
inline std::optional<std::string_view> attribute(std::string_view attributes,
                                                 std::string_view quoted_key) {
  const std::size_t at = attributes.find(quoted_key);
  if (at == attributes.npos) return {};
  std::string_view value = attributes.substr(at + quoted_key.size());
  value = value.substr(0, value.find_first_of(",)}"));
  return trimmed(value.substr(value.find('(') + 1));
}

class EdgeTextReader {
 public:
  EdgeTextReader(PeekedLines& lines, ReadOptions options)
      : lines_(lines), options_(std::move(options)) {
    read_konect_line();
    layout_ = find_layout(lines_, options_, false);
    try {
      choose();
    } catch (const LineError&) {
      throw;
    } catch (const InputError& error) {
      lines_.fail_at(layout_.numbers.empty() ? layout_.preamble : layout_.numbers[0], error.what());
    }
  }

  Graph read(Progress& progress, int threads) {
    GraphBuilder builder(options_.bipartite.value_or(false), threads);
    CommentFilter comments(layout_, options_, columns_.source);
    FieldSplitter splitter(layout_.delimiter);
    lines_.locating_errors([&] {
      for (std::string_view line; lines_.next(line);) {
        const bool marked = is_marked(line);
        const std::string_view attributes = layout_.attributes ? cut_attributes(line) : "";
        const Fields fields = without_remark(lines_.split(line, splitter), layout_.delimiter);
        if (lines_.number() <= layout_.preamble || fields.empty()) continue;
        if (marked && comments.is_comment(fields, would_be_edge(fields))) continue;
        add_row(fields, attributes, builder);
      }
      if (builder.edges().size == 0) lines_.fail("the file has no edges");
    });
    try {
      refuse_shared_numbers(columns_, builder.ids(), builder.edges());
    } catch (const InputError& error) {
      lines_.fail_at(layout_.preamble, error.what());
    }
    refuse_line_of_counts(builder);
    Graph graph = std::move(builder).build(options_, progress);
    graph.notes = layout_notes(columns_.notes, layout_, comments);
    return graph;
  }

 private:
  // KONECT opens with "% asym posweighted". Its third column is the weight and its fourth a time.
  void read_konect_line() {
    const std::string& first = lines_.head()[0].text;
    if (!first.starts_with('%')) return;
    const Strings words = words_of(first);
    if (words.empty() || words.size() > 2 || !is_one_of(words[0], "sym asym bip")) return;
    konect_ = true;
    if (!options_.directed) options_.directed = words[0] == "asym";
    if (!options_.bipartite) options_.bipartite = words[0] == "bip";
    if (!options_.header) options_.header = false;
    if (!options_.comments) options_.comments = true;
    if (words.back() == "unweighted" && !options_.weight_column && !options_.weighted) {
      options_.weighted = false;
    }
  }

  void choose() {
    const Table& table = layout_.table;
    width_ = !table.names.empty() ? table.names.size()
             : table.rows.empty() ? 2
                                  : table.rows[0].size();
    if (table.rows.empty()) return;  // reading finds no edges, or the marked lines that hide them
    if (konect_ && !options_.source_column && !options_.target_column) {
      options_.source_column = "0";
      if (!options_.weight_column && table.width() > 2) options_.weight_column = "2";
    }
    if (layout_.attributes) {
      if (options_.weighted != false) {
        weight_key_ = concat('\'', options_.weight_column.value_or("weight"), "':");
      }
      needs_key_ = options_.weighted == true || options_.weight_column;
      options_.weighted = false;
    }
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      if (!has_right_width(table.rows[i].size()))
        refuse_width(layout_.numbers[i], table.rows[i].size());
    }
    if (!options_.target_column && packed_delimiter(table)) {
      throw InputError("the second field seems to list several nodes; set format='adjlist', or ",
                       "target_column=1 if it is one id");
    }
    // Neo4j lists its nodes in the same table, with properties that are not the edges'.
    if (const auto start = find_name(table.names, "_start")) {
      node_column_ = find_name(table.names, "_id");
      direction_ = Direction::kDirected;
      for (Strings& row : layout_.table.rows) {
        if (row.size() <= *start) row.clear();
      }
    }
    columns_ = choose_columns(table, options_);
    if (!options_.source_column) refuse_dressed_ids(table);
    decimal_ = options_.decimal == "point"   ? DecimalMark::kPoint
               : options_.decimal == "comma" ? DecimalMark::kComma
                                             : DecimalMark::kUnknown;
    if (!columns_.weight) return;
    for (const std::string_view cell : table.column(*columns_.weight)) {
      if (decimal_ == DecimalMark::kUnknown) decimal_ = decimal_mark_of(cell);
    }
  }

  // Ids are taken as written, so marks that another program put on them would split nodes in two.
  void refuse_dressed_ids(const Table& table) const {
    const auto all = [&](std::size_t column, const auto& test) {
      const auto cells = table.column(column);
      return !cells.empty() && std::ranges::all_of(cells, test);
    };
    const auto opens = [](std::string_view id) {
      return (id.starts_with('(') || id.starts_with('[')) && id.find_first_of(")]") == id.npos;
    };
    const auto is_float = [](std::string_view id) {
      return id.ends_with(".0") && is_digits(id.substr(0, id.size() - 2));
    };
    const std::string_view otherwise = ", or set source_column to take the ids as they are";
    if (all(0, opens))
      throw InputError("the rows are in brackets, as Python prints them; remove those", otherwise);
    if (all(0, [](std::string_view id) { return id.ends_with(':'); })) {
      throw InputError("each row begins with an id and a colon; set format='adjlist'", otherwise);
    }
    if ((all(columns_.source, is_digits) && all(columns_.target, is_float)) ||
        (all(columns_.source, is_float) && all(columns_.target, is_digits))) {
      throw InputError(
          "one column has ids such as 7 and the other such as 7.0, which would be two nodes; write "
          "them alike",
          otherwise);
    }
  }

  // Without a header, rows that differ in width are the mark of an adjacency list.
  bool has_right_width(std::size_t count) const {
    if (count < 2) return false;
    if (count == width_) return true;
    if (!layout_.table.names.empty()) return count < width_ || options_.target_column;
    return options_.source_column || options_.target_column ||
           (options_.weighted == false && count <= 3 && width_ <= 3);
  }

  [[noreturn]] void refuse_width(std::uint64_t line, std::size_t count) const {
    if (count < 2) {
      lines_.fail_at(line, "one field, where an edge needs a source and a target; set delimiter, ",
                     "skip_lines for a title, ", kOrAdjacency);
    }
    const bool named = !layout_.table.names.empty();
    lines_.fail_at(line, count, " fields, where the ", named ? "header" : "first row", " has ",
                   width_, "; quote ids that hold the delimiter, ", kNameTheEnds, " to allow it, ",
                   !named && count + width_ == 5 ? "weighted=False if weights are missing, " : "",
                   kOrAdjacency);
  }

  // Some files open with "nodes edges" or "rows columns edges", which is not an edge.
  void refuse_line_of_counts(GraphBuilder& builder) const {
    const Table& table = layout_.table;
    const std::uint64_t edges = builder.edges().size - 1;
    if (options_.header || !table.names.empty() || table.rows.empty() || edges < 10) return;
    const Strings& first = table.rows[0];
    const std::uint64_t nodes = parse_count(first[0]).value_or(0);
    if (parse_count(first.back()) != edges || nodes > builder.ids().size() ||
        nodes + 2 < builder.ids().size()) {
      return;
    }
    if (first.size() == 2 ? nodes + 1 >= edges : first[0] != first[1])
      return;  // as a path may begin
    lines_.fail_at(layout_.numbers[0],
                   "this line seems to count the nodes and edges; set skip_lines=",
                   layout_.numbers[0], ", or header=False if it is an edge");
  }

  static std::string_view cell(Fields fields, std::size_t column) {
    return column < fields.size() ? fields[column] : std::string_view();
  }

  bool would_be_edge(Fields fields) const {
    return (has_right_width(fields.size()) || (layout_.table.rows.empty() && fields.size() > 1)) &&
           (!columns_.weight || is_number(cell(fields, *columns_.weight)));
  }

  void add_row(Fields fields, std::string_view attributes, GraphBuilder& builder) const {
    if (!has_right_width(fields.size())) refuse_width(lines_.number(), fields.size());
    const std::string_view source = cell(fields, columns_.source);
    const std::string_view target = cell(fields, columns_.target);
    if (source.empty() || target.empty()) {
      if (source != target || !node_column_ || cell(fields, *node_column_).empty()) {
        lines_.fail("the ", source.empty() ? "source" : "target", " is missing");
      }
      builder.add_node(fields[*node_column_]);
      return;
    }
    // Files joined end to end repeat their header.
    if (!layout_.table.names.empty() && std::ranges::equal(fields, layout_.table.names)) return;
    if (lines_.ran_on() && concat(source, target).find('\n') != std::string::npos) {
      lines_.fail("a quoted id runs over the end of its line");
    }
    std::optional<std::string_view> weight;
    if (columns_.weight) {
      weight = cell(fields, *columns_.weight);
    } else if (!weight_key_.empty()) {
      weight = attribute(attributes, weight_key_);
      if (!weight && needs_key_) weight = "";
    }
    builder.add_edge(
        source, target, weight ? std::optional(parse_weight(*weight, decimal_)) : std::nullopt,
        columns_.direction ? parse_direction(cell(fields, *columns_.direction)) : direction_);
  }

  PeekedLines& lines_;
  ReadOptions options_;
  Layout layout_;
  Columns columns_;
  std::size_t width_ = 2;
  bool konect_ = false;
  std::optional<std::size_t> node_column_;
  Direction direction_ = Direction::kUnstated;
  DecimalMark decimal_ = DecimalMark::kUnknown;
  std::string weight_key_;  // in networkx's dictionaries
  bool needs_key_ = false;
};

}  // namespace detail

inline Graph read_edge_text(PeekedLines& lines, const ReadOptions& options, Progress& progress,
                            int threads) {
  return detail::EdgeTextReader(lines, options).read(progress, threads);
}

}  // namespace netemb
