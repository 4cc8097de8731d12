// A file of node sets: a set on each line, as SNAP lists communities, or a row for each member
// under a header such as "set,node".
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/graph/node_sets.hpp"
#include "netemb/io/layout.hpp"
#include "netemb/io/peeked_lines.hpp"

namespace netemb {

struct NodeSetOptions {
  std::string sets_format = "auto";

  template <class Visitor>
  void visit(Visitor&& option) {
    option(sets_format, {.name = "sets_format",
                         .help = "a line is a whole set, or one member after or before its set",
                         .choices = "auto|lines|set,node|node,set"});
  }
};

namespace detail {

struct MemberColumns {
  std::size_t set;
  std::size_t node;
  std::size_t width = 2;
};

// A header must name the nodes' column, and the sets' too if there are others.
inline std::optional<MemberColumns> member_columns(const Strings& names) {
  const auto only = [&](std::string_view list) {
    const auto fits = [&](const std::string& name) {
      const Strings words = words_of(name);
      return !words.empty() && words.size() <= 2 && !has_digit(name) && is_one_of(words[0], list);
    };
    return std::ranges::count_if(names, fits) == 1
               ? std::optional<std::size_t>(std::ranges::find_if(names, fits) - names.begin())
               : std::nullopt;
  };
  const auto node = only("node nodes vertex member");
  if (!node) return {};
  const auto set = names.size() == 2 ? 1 - *node : only("set subgraph group community cluster");
  if (!set) return {};
  return MemberColumns{*set, *node, names.size()};
}

}  // namespace detail

// The sets hold rows of `nodes`. Those on lines of their own are named 0, 1, 2, ...
inline NodeSets read_node_sets(const std::string& path, const Ids& nodes,
                               const NodeSetOptions& options, Progress& progress) {
  IdIndex rows;  // by the ids as the command line shows them
  for (std::size_t row = 0; row < nodes.size(); ++row) rows.intern(nodes.label(row));
  if (rows.size() != nodes.size()) throw InputError("two nodes have ids that read the same");
  PeekedLines lines(path, 0, progress);
  if (lines.head().empty()) lines.fail("the file is empty");

  ReadOptions reading;
  Layout layout = find_layout(lines, reading, false);
  // A row of the graph's nodes is no header, and a row that names a column of nodes is one.
  const auto is_node = [&](const std::string& cell) { return rows.find(cell).has_value(); };
  if (options.sets_format == "lines" || std::ranges::any_of(layout.table.names, is_node)) {
    reading.header = false;
  } else if (layout.table.names.empty() && !layout.table.rows.empty()) {
    const Strings& first = layout.table.rows[0];
    reading.header = detail::member_columns(first) && std::ranges::none_of(first, is_node);
  }
  if (reading.header) layout = find_layout(lines, reading, false);
  const Table& table = layout.table;

  auto member = detail::member_columns(table.names);
  const auto is_pair = [](const Strings& row) { return row.size() == 2; };
  if (options.sets_format != "auto") {
    const std::size_t node = options.sets_format == "set,node" ? 1 : 0;
    if (options.sets_format != "lines") member = detail::MemberColumns{1 - node, node};
  } else if (!member && (!table.names.empty() || std::ranges::all_of(table.rows, is_pair))) {
    lines.fail_at(table.names.empty() ? 1 : layout.preamble,
                  "is each line a set of nodes, or a set and one of its nodes? Give the file the ",
                  "header set,node or node,set, or set sets_format to one of those or to lines");
  }

  IdIndex names;
  std::vector<std::uint32_t> owners;
  std::vector<NodeId> members;
  CommentFilter comments(layout, reading, 0);
  FieldSplitter splitter(layout.delimiter);
  lines.locating_errors([&] {
    for (std::string_view line; lines.next(line);) {
      const bool marked = is_marked(line);
      const Fields fields = lines.split(line, splitter);
      if (lines.number() <= layout.preamble || fields.empty()) continue;
      if (marked && !rows.find(fields[0]) && comments.is_comment(fields, true)) continue;
      if (std::ranges::equal(fields, table.names)) continue;  // files joined end to end
      if (member &&
          (fields.size() > member->width || fields.size() <= std::max(member->set, member->node) ||
           fields[member->set].empty()))
        lines.fail("a row must hold a set and a node");
      const std::uint32_t set =
          member ? names.intern(fields[member->set]) : names.intern(std::to_string(names.size()));
      for (const std::string_view id : member ? fields.subspan(member->node, 1) : fields) {
        const auto row = rows.find(id);
        if (!row) lines.fail("there is no node ", excerpt(id));
        owners.push_back(set);
        members.push_back(*row);
      }
    }
    if (names.size() == 0) lines.fail("the file has no sets");
  });
  return {std::make_shared<Ids>(std::move(names).release()), owners, members};
}

}  // namespace netemb
