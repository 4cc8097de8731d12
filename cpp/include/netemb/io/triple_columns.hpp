// Which columns of a table hold the heads, relations and tails, and whether a row names them.
// Files, frames and arrays all go through here.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/options.hpp"
#include "netemb/graph/triples.hpp"
#include "netemb/io/columns.hpp"
#include "netemb/io/header.hpp"

namespace netemb {

inline constexpr std::array<std::string_view, 3> kTripleParts{"head", "relation", "tail"};
using TripleColumns = std::array<std::size_t, kTripleParts.size()>;

struct TripleReadOptions {
  std::array<std::optional<std::string>, kTripleParts.size()> columns = {};
  std::optional<bool> header = {};
  std::optional<std::string> delimiter = {};
  std::optional<bool> comments = {};
  std::int64_t skip_lines = 0;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(columns[0], {"head_column", "the heads' column: a name, or a position from 0"});
    option(columns[1], {"relation_column", "the relations' column: a name, or a position from 0"});
    option(columns[2], {"tail_column", "the tails' column: a name, or a position from 0"});
    ReadOptions shared;  // for the rows of its table
    shared.visit([&](const auto& /*field*/, const OptionSpec& spec) {
      if (spec.name == "header") option(header, spec);
      if (spec.name == "delimiter") option(delimiter, spec);
      if (spec.name == "comments") option(comments, spec);
      if (spec.name == "skip_lines") option(skip_lines, spec);
    });
  }

  bool picks_columns() const { return columns[0] || columns[1] || columns[2]; }
};

namespace detail {

inline constexpr std::string_view kNameTheParts =
    "set head_column, relation_column and tail_column";

using FoundColumns = std::array<std::optional<std::size_t>, kTripleParts.size()>;

// The words for each part, surest first.
inline constexpr std::array<std::array<std::string_view, 3>, kTripleParts.size()> kPartWords{{
    {"head subject", "source src from start subj sub lhs", "h s"},
    {"relation relationship predicate", "rel pred property interaction metaedge",
     "r p type label edge link"},
    {"tail object", "target dst to end obj rhs tgt destination", "t o"},
}};

// The columns whose names say what they hold: head, Subject, relation_id, :START_ID, edge_type.
inline FoundColumns named_parts(const Strings& names) {
  FoundColumns found;
  for (std::size_t part = 0; part < found.size(); ++part) {
    for (const std::string_view list : kPartWords[part]) {
      for (std::size_t i = 0; i < names.size() && !found[part]; ++i) {
        const Strings words = words_of(names[i]);
        const auto fits = [&](const std::string& word) {
          return is_one_of(word, list) || is_one_of(word, "id name entity node uri") ||
                 (part == 1 && is_one_of(word, "type label"));
        };
        if (has_word(words, list) && std::ranges::all_of(words, fits)) found[part] = i;
      }
    }
  }
  const auto ends = find_named_ends(names);
  if (ends && !found[0] && !found[2] &&
      (ends->spelled || has_word(words_of(names[ends->source]), "entity node"))) {
    found[0] = ends->source;  // from_user and to_user, or entity1 and entity2
    found[2] = ends->target;
  }
  return found;
}

// A header must differ from the rows below in a way that a triple seldom does.
inline bool is_triple_header(const Strings& row, Rows below, const TripleReadOptions& options) {
  if (row.size() < kTripleParts.size()) return false;
  for (const auto& asked : options.columns) {
    if (asked && !is_digits(*asked)) return find_name(row, *asked).has_value();
  }
  const auto recurs_below = [&](const std::string& cell) {
    return !cell.empty() && std::ranges::any_of(below, [&](const Strings& other) {
      return other != row && std::ranges::find(other, cell) != other.end();
    });
  };
  const auto [head, relation, tail] = named_parts(row);
  if (head && relation && tail && !recurs_below(row[*relation])) return true;
  // pandas names columns 0, 1, 2 when it has no better names.
  const std::size_t last = row.size() - 1;
  if (is_digits(row[last]) &&
      is_numbered_series({row.begin() + (row[0].empty() ? 1 : 0), row.end()}))
    return row[0].empty() || (!below.empty() && !any_cell(below, last, is_number));
  if (std::ranges::any_of(row, recurs_below)) return false;
  if (relation && std::ranges::count_if(row, names_nodes) >= 2) return true;
  if (const auto ends = find_named_ends(row); ends && ends->spelled) return true;
  // Words above codes such as Q42.
  const auto is_word = [](const std::string& cell) { return !has_digit(cell); };
  return below.size() > 2 && std::ranges::all_of(row, is_word) && !any_cell(below, 0, is_word) &&
         !any_cell(below, last, is_word);
}

// Whether two names say the same part in the same word, as head_id and head_name do.
inline bool are_twins(std::string_view a, std::string_view b) {
  const Strings first = words_of(a);
  const Strings second = words_of(b);
  const auto is_plain = [](const Strings& words) {
    return words.size() == 1 || (words.size() == 2 && is_one_of(words[1], "id name uri"));
  };
  return is_plain(first) && is_plain(second) && first[0] == second[0];
}

// For columns that were not named in the options.
inline void refuse_doubtful_columns(const Table& table, const TripleColumns& columns) {
  if (table.names.empty()) return;
  if (is_one_of(lowercase(table.name(columns[1])), "weight score value")) {
    throw InputError("the column ", table.label(columns[1]), " seems to hold weights, not ",
                     "relations; set relation_column");
  }
  for (std::size_t other = 0; other < table.names.size(); ++other) {
    if (std::ranges::count(columns, other) > 0) continue;
    if (is_one_of(lowercase(table.names[other]), "split set fold label truth")) {
      throw InputError("the column ", table.label(other), " may mark test triples or false ones; ",
                       "keep only the rows that are wanted, and drop it or ", kNameTheParts);
    }
    for (const std::size_t column : columns) {
      if (!are_twins(table.name(column), table.names[other])) continue;
      throw InputError("both ", table.label(column), " and ", table.label(other),
                       " could be meant; ", kNameTheParts);
    }
  }
}

}  // namespace detail

// By the options, then by the names; what is left goes in order, if that is beyond doubt.
inline TripleColumns choose_triple_columns(const Table& table, const TripleReadOptions& options) {
  const std::size_t width = table.width();
  if (width < kTripleParts.size()) {
    throw InputError(counted(width, "column"),
                     ", where a triple needs a head, a relation and a tail");
  }
  detail::FoundColumns found;
  const auto is_free = [&](std::size_t column) { return std::ranges::count(found, column) == 0; };
  for (std::size_t part = 0; part < found.size(); ++part) {
    const auto& asked = options.columns[part];
    if (!asked) continue;
    const std::size_t column =
        detail::asked_column(table, concat(kTripleParts[part], "_column"), *asked);
    if (!is_free(column)) throw InputError("the column ", table.label(column), " is named twice");
    found[part] = column;
  }
  const detail::FoundColumns named = detail::named_parts(table.names);
  // In "drug, interaction, target" one end's name says little.
  const bool ends_named = (named[0] || found[0]) && (named[2] || found[2]);
  for (std::size_t part = 0; part < found.size(); ++part) {
    const auto column = named[part];
    if (!found[part] && column && is_free(*column) && (part == 1 || ends_named))
      found[part] = column;
  }
  std::vector<std::size_t> rest;
  for (std::size_t column = 0; column < width; ++column) {
    const bool numbers_rows = column == 0 && width > found.size() && !table.names.empty() &&
                              (table.names[0].empty() || table.names[0] == "Unnamed: 0");
    if (is_free(column) && !numbers_rows) rest.push_back(column);
  }
  const std::size_t missing = std::ranges::count(found, std::optional<std::size_t>());
  if (missing > 0 && rest.size() != missing)
    throw InputError(width, " columns, where a triple has 3; ", detail::kNameTheParts);
  TripleColumns columns{};
  for (std::size_t part = 0, next = 0; part < found.size(); ++part) {
    const auto column = found[part];
    columns[part] = column ? *column : rest[next++];
  }
  if (!options.picks_columns()) detail::refuse_doubtful_columns(table, columns);
  return columns;
}

// Some collections write head, tail, relation, and some relation, head, tail. Then the supposed
// relations far outnumber the ids at one end, and are either entities themselves or very many.
inline void refuse_misplaced_relations(const Triples& triples) {
  constexpr std::size_t kFewest = 10;
  const std::size_t relations = triples.relations->size();
  if (relations < kFewest) return;
  const auto rows = match_ids(*triples.relations, false, *triples.entities);
  const bool are_entities =
      2 * static_cast<std::size_t>(std::ranges::count(rows, kUnseen)) < relations;
  for (const auto& [end, column] : {std::pair{&Triple::tail, 2}, {&Triple::head, 0}}) {
    std::vector<bool> is_there(triples.entities->size());
    for (const Triple& triple : triples.rows) is_there[triple.*end] = true;
    const std::size_t distinct = std::ranges::count(is_there, true);
    const std::size_t others = std::min(relations, triples.entities->size());
    if (are_entities ? 2 * distinct >= relations : others < 100 || 20 * distinct >= others)
      continue;
    throw InputError("the second column seems to hold entities and the ",
                     column == 0 ? "first" : "third", " relations; set relation_column=", column,
                     ", or relation_column=1 if the order is head, relation, tail");
  }
}

// A first row that shares no id with the many below it is more likely a header than a fact.
inline bool begins_with_a_stranger(const Triples& triples) {
  const Triple first = triples.rows[0];
  const auto shares = [&](const Triple& other) {
    return other.relation == first.relation || other.head == first.head ||
           other.tail == first.head || other.head == first.tail || other.tail == first.tail;
  };
  return triples.rows.size() > 20 * triples.relations->size() &&
         std::none_of(triples.rows.begin() + 1, triples.rows.end(), shares);
}

}  // namespace netemb
