// A collection from a table with a row per edge and a column that names the edge's graph. A row
// without a target adds a lone node, and one without either end an empty graph. Files and data
// frames both go through here.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/io/columns.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {

struct CollectionReadOptions : ReadOptions {
  std::optional<std::string> graph_column = {};
  std::optional<std::string> label_column = {};
  std::optional<std::string> source_label_column = {};
  std::optional<std::string> target_label_column = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    option(graph_column, {"graph_column", "the graphs' column: a name, or a position from 0"});
    option(label_column, {"label_column", "the column of the graphs' labels"});
    option(source_label_column, {"source_label_column", "the column of the sources' labels"});
    option(target_label_column, {"target_label_column", "the column of the targets' labels"});
    ReadOptions::visit([&](auto& field, const OptionSpec& spec) {
      if (is_one_of(spec.name, "source_column target_column header delimiter comments skip_lines"))
        option(field, spec);
    });
  }
};

struct CollectionColumns {
  std::size_t graph = 0;
  std::size_t source = 0;
  std::size_t target = 0;
  std::optional<std::size_t> label;
  std::optional<std::size_t> source_label;
  std::optional<std::size_t> target_label;
  std::string notes;  // for the summary
};

// Such as graph, graph_id or MoleculeName.
inline bool names_graphs(std::string_view name) {
  Strings words = words_of(name);
  if (words.size() == 2 && (is_one_of(words[1], vocabulary::kKeys) || words[1] == "name"))
    words.pop_back();
  return words.size() == 1 &&
         is_one_of(words[0], "graph graphid gid subgraph network molecule mol");
}

namespace detail {

// Hands out each column of a table at most once.
class ColumnPicker {
 public:
  explicit ColumnPicker(const Table& table) : table_(table), taken_(table.width()) {}

  std::optional<std::size_t> asked(std::string_view option,
                                   const std::optional<std::string>& name) {
    if (!name) return {};
    const std::size_t column = asked_column(table_, option, *name);
    if (taken_[column]) throw InputError(option, " names a column that is already in use");
    taken_[column] = true;
    return column;
  }

  // Unless `column` is known, takes the first free one whose position passes the test.
  template <class Test>
  void find(std::optional<std::size_t>& column, const Test& test) {
    for (std::size_t i = 0; i < taken_.size() && !column; ++i) {
      if (taken_[i] || !test(i)) continue;
      taken_[i] = true;
      column = i;
    }
  }

  std::vector<std::size_t> left() const {
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      if (!taken_[i] && (table_.names.empty() || !table_.name(i).empty())) columns.push_back(i);
    }
    return columns;
  }

 private:
  const Table& table_;
  std::vector<bool> taken_;
};

}  // namespace detail

inline CollectionColumns choose_collection_columns(const Table& table,
                                                   const CollectionReadOptions& options) {
  if (table.width() < 3) {
    throw InputError("a collection needs three columns: the graph, the source and the target");
  }
  detail::ColumnPicker picker(table);
  auto graph = picker.asked("graph_column", options.graph_column);
  auto source = picker.asked("source_column", options.source_column);
  auto target = picker.asked("target_column", options.target_column);
  auto label = picker.asked("label_column", options.label_column);
  auto source_label = picker.asked("source_label_column", options.source_label_column);
  auto target_label = picker.asked("target_label_column", options.target_label_column);

  const auto may_be_graph = [&](std::size_t i) { return names_graphs(table.name(i)); };
  if (!graph && std::ranges::count_if(picker.left(), may_be_graph) > 1)
    throw InputError("several columns may name the graphs; set graph_column");
  picker.find(graph, may_be_graph);
  if (!graph) {
    throw InputError("which column names each edge's graph? Call it graph in a header, or set ",
                     "graph_column to its name or its position from 0");
  }
  const auto labels_of = [&](std::string_view owners) {
    return [&table, owners](std::size_t i) {
      const Strings words = words_of(table.name(i));
      return words.size() == 2 && is_one_of(words[0], owners) && is_one_of(words[1], "label class");
    };
  };
  picker.find(source_label, labels_of("source src from u"));
  picker.find(target_label, labels_of("target tgt dst to v"));
  picker.find(label, labels_of("graph"));
  if (source_label.has_value() != target_label.has_value()) {
    throw InputError("labels of nodes need both source_label_column and target_label_column");
  }
  if (const auto named = find_named_ends(table.names)) {
    picker.find(source, [&](std::size_t i) { return i == named->source; });
    picker.find(target, [&](std::size_t i) { return i == named->target; });
  }
  if (const auto left = picker.left(); left.size() == (source ? 0U : 1U) + (target ? 0U : 1U)) {
    const auto is_left = [&](std::size_t i) {
      return std::ranges::count(left, i) > 0 && !is_one_of(table.name(i), "label class weight");
    };
    picker.find(source, is_left);
    picker.find(target, is_left);
  }
  if (!source || !target)
    throw InputError("which columns hold the nodes? ", "Please ", detail::kNameTheEnds);

  std::string notes = concat("columns ", table.label(*graph), ", ", table.label(*source), ", ",
                             table.label(*target));
  const auto unused = picker.left();
  for (std::size_t i = 0; i < std::min<std::size_t>(unused.size(), 10); ++i) {
    notes += concat(i == 0 ? "; not used: " : ", ", table.label(unused[i]));
  }
  return {*graph, *source, *target, label, source_label, target_label, std::move(notes)};
}

// Empty text is a missing value.
struct Cell {
  std::string_view text;
  IdKind kind = IdKind::kText;
};

// A label from a file is an integer if it is written as Python would write one, or as a whole
// float such as 7.0, which is rewritten in `spare`.
inline Cell label_cell(std::string_view text, std::string& spare) {
  const auto value = text.find('.') != text.npos ? detail::parse_plain(text) : std::nullopt;
  if (value && std::abs(*value) < 0x1p53 && *value == std::floor(*value)) {
    spare = std::to_string(static_cast<std::int64_t>(*value));
    return {spare, IdKind::kInteger};
  }
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool integer = is_digits(digits) && digits.size() < 19 && (digits[0] != '0' || text == "0");
  return {text, integer ? IdKind::kInteger : IdKind::kText};
}

// Graphs, and the nodes of each, are in order of first appearance. A node's id counts only within
// its graph.
class CollectionBuilder {
 public:
  explicit CollectionBuilder(CollectionColumns columns) : columns_(std::move(columns)) {}

  // cell(column, is_label) gives the row's cells.
  template <class Row>
  void add(const Row& cell) {
    const Cell name = cell(columns_.graph, false);
    if (name.text.empty()) throw InputError("the graph is missing");
    const std::uint32_t graph = graphs_.intern(name.text, name.kind);
    if (columns_.label) labels_.set(graph, cell(*columns_.label, true), "graph", name.text);
    const auto add_node = [&](std::size_t column, const std::optional<std::size_t>& label) {
      const std::string_view id = cell(column, false).text;
      if (id.empty()) return std::optional<NodeId>();
      key_.assign(reinterpret_cast<const char*>(&graph), sizeof graph).append(id);
      const NodeId node = nodes_.intern(key_);
      if (node == owners_.size()) owners_.push_back(graph);
      if (label) node_labels_.set(node, cell(*label, true), "node", id);
      return std::optional(node);
    };
    const auto source = add_node(columns_.source, columns_.source_label);
    const auto target = add_node(columns_.target, columns_.target_label);
    if (source && target) edges_.add({*source, *target});
  }

  Collection build(Progress& progress, int threads) && {
    if (graphs_.size() == 0) throw InputError("there are no graphs");
    Collection graphs;
    graphs.ids = std::make_shared<Ids>(std::move(graphs_).release());
    const Ids nodes = std::move(nodes_).release();
    if (const auto graph = labels_.first_missing()) {
      throw InputError("the graph ", excerpt(graphs.ids->text(*graph)), " has no label");
    }
    if (const auto node = node_labels_.first_missing()) {
      throw InputError("the node ", excerpt(nodes.text(*node).substr(sizeof(std::uint32_t))),
                       " of the graph ", excerpt(graphs.ids->text(owners_[*node])),
                       " has no label");
    }
    if (columns_.label) graphs.labels = std::move(labels_).release();
    if (columns_.source_label) graphs.node_labels = std::move(node_labels_).release();
    graphs.notes = columns_.notes;
    assemble_collection(graphs, owners_, std::move(edges_), progress, threads);
    return graphs;
  }

 private:
  // An item's label may stand in any of its rows, and must be the same in all.
  class RepeatedLabels {
   public:
    void set(std::size_t item, Cell label, std::string_view noun, std::string_view id) {
      if (item == codes_.size()) codes_.push_back(kMissing);
      if (label.text.empty()) return;
      const std::uint32_t code = names_.intern(label.text, label.kind);
      if (codes_[item] != kMissing && codes_[item] != code) {
        throw InputError("the ", noun, ' ', excerpt(id), " has two labels, ",
                         excerpt(names_.ids().text(codes_[item])), " and ", excerpt(label.text));
      }
      codes_[item] = code;
    }

    std::optional<std::size_t> first_missing() const {
      const auto found = std::ranges::find(codes_, kMissing);
      return found == codes_.end() ? std::nullopt
                                   : std::optional<std::size_t>(found - codes_.begin());
    }

    Labels release() && {
      return {std::move(codes_), std::make_shared<Ids>(std::move(names_).release())};
    }

   private:
    static constexpr std::uint32_t kMissing = std::numeric_limits<std::uint32_t>::max();

    std::vector<std::uint32_t> codes_;
    IdIndex names_;
  };

  CollectionColumns columns_;
  IdIndex graphs_;
  IdIndex nodes_;  // by the graph's number and the node's id
  std::string key_;
  std::vector<std::uint32_t> owners_;
  EdgeList edges_;
  RepeatedLabels labels_;
  RepeatedLabels node_labels_;
};

}  // namespace netemb
