// Triples from a text file, plain or gzip: one a line, as CSV, TSV or blank-separated text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "netemb/base/progress.hpp"
#include "netemb/graph/id_index.hpp"
#include "netemb/graph/triples.hpp"
#include "netemb/io/layout.hpp"
#include "netemb/io/triple_columns.hpp"

namespace netemb {
namespace detail {

class TripleTextReader {
 public:
  TripleTextReader(PeekedLines& lines, const TripleReadOptions& options)
      : lines_(lines), options_(options) {
    shared_.delimiter = options.delimiter;
    shared_.comments = options.comments;
    shared_.header = false;  // the rules for an edge list's header would take some triples for one
    layout_ = find_layout(lines, shared_, false);
    Table& table = layout_.table;
    for (Strings& row : table.rows) {
      if (ends_statement(row)) row.pop_back();
    }
    if (options.header != false && !table.rows.empty()) take_header();
    if (table.rows.empty()) return;  // reading finds no triples, or the marked lines that hide them
    width_ = table.names.empty() ? table.rows[0].size() : table.names.size();
    if (width_ == 1 && table.names.empty() && is_digits(table.rows[0][0])) {
      lines_.fail_at(layout_.numbers[0], "a count of triples, as OpenKE writes; set skip_lines=1, ",
                     "and relation_column=2 for its order");
    }
    if (width_ < kTripleParts.size())
      refuse_width(table.names.empty() ? layout_.numbers[0] : layout_.preamble, width_);
    try {
      columns_ = choose_triple_columns({table.names, {Strings(width_)}}, options);
    } catch (const InputError& error) {
      lines_.fail_at(table.names.empty() ? layout_.numbers[0] : layout_.preamble, error.what());
    }
  }

  Triples read() {
    CommentFilter comments(layout_, shared_, columns_[0]);
    FieldSplitter splitter(layout_.delimiter);
    lines_.locating_errors([&] {
      for (std::string_view line; lines_.next(line);) {
        const bool marked = is_marked(line);
        Fields fields = without_remark(lines_.split(line, splitter), layout_.delimiter);
        if (lines_.number() <= layout_.preamble || fields.empty()) continue;
        if (ends_statement(fields)) fields = fields.first(kTripleParts.size());
        if (marked && comments.is_comment(fields, fields.size() == width_)) continue;
        add_row(fields);
      }
      if (triples_.rows.empty()) lines_.fail("the file has no triples");
    });
    triples_.entities = std::make_shared<Ids>(std::move(entities_).release());
    triples_.relations = std::make_shared<Ids>(std::move(relations_).release());
    const Table& table = layout_.table;
    const std::string names = concat("columns ", table.label(columns_[0]), ", ",
                                     table.label(columns_[1]), ", ", table.label(columns_[2]));
    triples_.notes = layout_notes(table.names.empty() ? "" : names, layout_, comments);
    if (!options_.header && table.names.empty() && begins_with_a_stranger(triples_)) {
      lines_.fail_at(layout_.numbers.empty() ? 1 : layout_.numbers[0],
                     "this row shares no id with the rest; set header=True, or header=False if it "
                     "is a triple");
    }
    try {
      if (!named_parts(table.names)[1] && !options_.picks_columns())
        refuse_misplaced_relations(triples_);
    } catch (const InputError& error) {
      throw InputError(lines_.name(), ": ", error.what());
    }
    return std::move(triples_);
  }

 private:
  // The full stop of N-Triples: <a> <b> <c> .
  template <class Cells>
  static bool ends_statement(const Cells& cells) {
    return cells.size() == 4 && cells[3] == "." && cells[1].starts_with('<');
  }

  // The header is the first row that is no title, or the comment above the first row.
  void take_header() {
    auto& [names, rows] = layout_.table;
    const auto above =
        std::ranges::find(lines_.head(), layout_.numbers[0], &PeekedLines::Line::number);
    if (above != lines_.head().begin() && is_marked(above[-1].text)) {
      Strings commented = commented_names(above[-1].text, layout_.delimiter);
      const auto [head, relation, tail] = named_parts(commented);
      if (commented.size() == rows[0].size() && head && relation && tail &&
          !is_triple_header(rows[0], Rows(rows).subspan(1), options_)) {
        names = std::move(commented);
        layout_.preamble = above[-1].number;
        return;
      }
    }
    for (std::size_t i = 0; i < std::min(rows.size(), kHeaderRows); ++i) {
      const bool is_row = rows[i].size() >= kTripleParts.size();
      if ((options_.header == true && is_row) ||
          is_triple_header(rows[i], Rows(rows).subspan(i + 1), options_)) {
        names = std::move(rows[i]);
        layout_.titles = i;
        layout_.preamble = layout_.numbers[i];
        rows.erase(rows.begin(), rows.begin() + i + 1);
        layout_.numbers.erase(layout_.numbers.begin(), layout_.numbers.begin() + i + 1);
        return align_header(lines_.head()[0].text.starts_with('"'), layout_);
      }
      if (is_row && rows[i].size() == rows.back().size()) return;  // a triple, and so no title
    }
  }

  [[noreturn]] void refuse_width(std::uint64_t line, std::size_t count) const {
    if (count < kTripleParts.size()) {
      lines_.fail_at(line, counted(count, "field"),
                     ", where a triple needs a head, a relation and ", "a tail",
                     triples_.rows.empty() ? "; set delimiter, or skip_lines for a title" : "");
    }
    lines_.fail_at(line, count, " fields, where the ",
                   layout_.table.names.empty() ? "first row" : "header", " has ", width_,
                   "; quote ids that hold the delimiter, or ", kNameTheParts, " to allow it");
  }

  void add_row(Fields fields) {
    const Strings& names = layout_.table.names;
    const bool may_differ = options_.picks_columns() || (!names.empty() && fields.size() < width_);
    if (fields.size() < kTripleParts.size() || (fields.size() != width_ && !may_differ))
      refuse_width(lines_.number(), fields.size());
    if (std::ranges::equal(fields, names)) return;  // files joined end to end repeat their header
    for (std::size_t part = 0; part < columns_.size(); ++part) {
      if (columns_[part] >= fields.size() || fields[columns_[part]].empty())
        lines_.fail("the ", kTripleParts[part], " is missing");
      if (lines_.ran_on() && fields[columns_[part]].find('\n') != std::string_view::npos)
        lines_.fail("a quoted id runs over the end of its line");
    }
    const std::string_view relation = fields[columns_[1]];
    std::string_view tail = fields[columns_[2]];
    if (relation.starts_with('<') && (tail.ends_with(">.") || tail.ends_with("> .")))
      tail = tail.substr(0, tail.rfind('>') + 1);  // N-Triples' full stop, not set off as a field
    triples_.rows.push_back({entities_.intern(fields[columns_[0]]), relations_.intern(relation),
                             entities_.intern(tail)});
  }

  PeekedLines& lines_;
  TripleReadOptions options_;
  ReadOptions shared_;  // as the layout's functions take them
  Layout layout_;
  std::size_t width_ = kTripleParts.size();
  TripleColumns columns_{0, 1, 2};
  IdIndex entities_;
  IdIndex relations_;
  Triples triples_;
};

}  // namespace detail

// "-" is standard input.
inline Triples read_triples(const std::string& path, const TripleReadOptions& options,
                            Progress& progress) {
  check_options(options);
  if (options.delimiter) parse_delimiter(*options.delimiter);
  PeekedLines lines(path, options.skip_lines, progress);
  if (lines.head().empty()) lines.fail("the file is empty");
  return detail::TripleTextReader(lines, options).read();
}

}  // namespace netemb
