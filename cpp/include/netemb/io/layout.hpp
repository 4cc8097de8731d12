// The layout of a delimited file, from its first lines: its delimiter, where its data begins, its
// header, and whether lines that begin with # or % are comments or hold ids such as #ai.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graph/summary.hpp"
#include "netemb/io/columns.hpp"
#include "netemb/io/delimiter.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/header.hpp"
#include "netemb/io/peeked_lines.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {

// Cuts off and returns the {'weight': 2} with which networkx ends a line, if it is there.
inline std::string_view cut_attributes(std::string_view& line) {
  if (!line.ends_with('}')) return {};
  const std::size_t open = std::min(line.find("{'"), line.find("{}"));
  if (open == line.npos || open < 4 || line.find_first_of(" \t,;", open - 1) != open - 1) return {};
  return std::exchange(line, line.substr(0, open)).substr(open);
}

// Drops the remark from "a b  # remark".
inline Fields without_remark(Fields fields, char delimiter) {
  if (delimiter != ' ' || fields.size() < 3) return fields;
  return {fields.begin(), std::find(fields.begin() + 2, fields.end(), "#")};
}

// Whether the field could be an id such as #ai, rather than the start of prose or of a rule.
inline bool is_marked_id(std::string_view field) {
  return field.size() > 1 && is_comment_mark(field[0]) && !is_blank(field[1]) &&
         !is_comment_mark(field[1]) && field.find_first_not_of("#%-=*") != field.npos;
}

struct Layout {
  char delimiter = ' ';
  Table table;
  std::vector<std::uint64_t> numbers;  // the line of each row of the table
  std::uint64_t preamble = 0;          // the last line before the data: header, title or comment
  std::size_t titles = 0;
  bool attributes = false;  // lines end in networkx's dictionaries
  bool marked_ids = false;  // some ids begin with a comment mark
};

namespace detail {

// A header kept in a comment, such as "# FromNodeId ToNodeId", without its mark.
inline Strings commented_names(std::string_view line, char delimiter) {
  line = trimmed(line);
  line.remove_prefix(std::min(line.find_first_not_of("#%"), line.size()));
  FieldSplitter splitter(delimiter);
  splitter.split(line);
  return {splitter.fields().begin(), splitter.fields().end()};
}

// How a file tells Excel its delimiter.
inline bool is_sep_line(std::string_view line) {
  return line.size() == 5 && line.starts_with("sep=") && is_one_of(line.substr(4), ", ; | \t");
}

inline char layout_delimiter(const PeekedLines& lines, const ReadOptions& options) {
  if (options.delimiter) return parse_delimiter(*options.delimiter);
  if (is_sep_line(lines.head()[0].text)) return lines.head()[0].text[4];
  std::vector<std::string_view> plain;
  std::vector<std::string_view> marked;
  for (const PeekedLines::Line& line : lines.head()) {
    std::string_view text = line.text;
    cut_attributes(text);
    if (text.find_first_not_of(" \t,;") == text.npos) continue;
    if (options.comments == false || !is_marked(text)) {
      plain.push_back(text);
    } else if (is_marked_id(trimmed(text))) {
      marked.push_back(text);
    }
  }
  return guess_delimiter(plain.empty() ? marked : plain);
}

// The width of a row whose second field is an id such as #ml, which shows that ids can be marked.
inline std::optional<std::size_t> marked_row_width(const PeekedLines& lines, char delimiter) {
  FieldSplitter splitter(delimiter);
  for (const PeekedLines::Line& line : lines.head()) {
    if (line.text.find_first_of("#%", 1) == line.text.npos) continue;
    splitter.split(line.text);
    const Fields fields = splitter.fields();
    if (fields.size() < 2 || !is_marked_id(fields[1]) || is_one_of(fields[1], "#nodes #edges"))
      continue;
    if (!is_marked(line.text) || is_marked_id(fields[0])) return fields.size();
  }
  return {};
}

// Fills the table with the rows that are surely not comments. Returns the comment above the first.
inline std::optional<PeekedLines::Line> sample_rows(PeekedLines& lines, const ReadOptions& options,
                                                    bool lists, Layout& layout) {
  const auto marked_width =
      options.comments ? std::nullopt : marked_row_width(lines, layout.delimiter);
  layout.marked_ids = marked_width.has_value();
  std::vector<Strings>& rows = layout.table.rows;
  std::optional<PeekedLines::Line> comment;
  FieldSplitter splitter(layout.delimiter);
  lines.rewind(true);
  for (std::string_view line; rows.size() < kSampleRows && lines.next(line);) {
    if (rows.empty() && is_sep_line(line)) {
      layout.preamble = lines.number();
      continue;
    }
    const bool marked = options.comments != false && is_marked(line);
    if (!marked && !lists && !cut_attributes(line).empty()) layout.attributes = true;
    const Fields fields = without_remark(lines.split(line, splitter), layout.delimiter);
    if (fields.empty()) continue;
    const bool fits = marked_width && (lists || fields.size() == marked_width);
    if (!marked || (fits && is_marked_id(fields[0]))) {
      rows.emplace_back(fields.begin(), fields.end());
      layout.numbers.push_back(lines.number());
    } else if (rows.empty()) {
      comment = {std::string(line), lines.number()};
      // What is above an unmistakable comment at the top is a comment too.
      if (!is_marked_id(trimmed(line))) layout.preamble = lines.number();
    }
  }
  lines.rewind(false);
  return comment;
}

// Moves the header, if there is one, from the rows or from the comment above them to the names.
inline void take_header(const std::optional<PeekedLines::Line>& comment, const ReadOptions& options,
                        bool lists, Layout& layout) {
  std::vector<Strings>& rows = layout.table.rows;
  if (options.header == false || rows.empty()) return;
  Strings commented = comment ? commented_names(comment->text, layout.delimiter) : Strings();
  const bool comment_names =
      commented.size() > 1 && commented.size() == rows[0].size() &&
      (is_named_header(commented, rows, options) ||
       (names_nodes(commented[0]) && names_nodes(commented[1]) && !recurs(commented, rows)));
  const bool forced = options.header == true && !comment_names;
  if (const auto header = find_header(rows, lists ? 1 : kHeaderRows, forced, options)) {
    layout.table.names = std::move(rows[*header]);
    layout.titles = *header;
    layout.preamble = layout.numbers[*header];
    rows.erase(rows.begin(), rows.begin() + *header + 1);
    layout.numbers.erase(layout.numbers.begin(), layout.numbers.begin() + *header + 1);
  } else if (comment && comment_names) {
    layout.table.names = std::move(commented);
    layout.preamble = comment->number;
  }
}

// Mends a header that is not as wide as the rows below it.
inline void align_header(bool quoted, Layout& layout) {
  auto& [names, rows] = layout.table;
  const std::size_t width = rows.empty() ? 0 : rows[0].size();
  const auto differs = [&](const Strings& row) { return row.size() != width; };
  if (names.empty() || rows.empty() || std::ranges::any_of(rows, differs)) return;
  if (quoted && width == names.size() + 1 && rows[0][0] == "1") {
    names.insert(names.begin(), "");  // R does not name its column of row numbers
  } else if (layout.delimiter == ' ' && names.size() > width) {
    names.clear();  // a title, or names with blanks in them
    ++layout.titles;
  }
}

}  // namespace detail

// `lists` is true for an adjacency list, whose rows differ in width. `lines` must not be empty.
inline Layout find_layout(PeekedLines& lines, const ReadOptions& options, bool lists) {
  Layout layout;
  layout.delimiter = detail::layout_delimiter(lines, options);
  detail::take_header(detail::sample_rows(lines, options, lists, layout), options, lists, layout);
  if (!lists) detail::align_header(lines.head()[0].text.starts_with('"'), layout);
  return layout;
}

// Tells comments from rows of data, and counts the comments.
class CommentFilter {
 public:
  CommentFilter(const Layout& layout, const ReadOptions& options, std::size_t source_column)
      : told_(options.comments), marked_ids_(layout.marked_ids) {
    const auto sources = layout.table.column(source_column);
    numbered_ = !sources.empty() && std::ranges::all_of(sources, is_number);
    spaced_ = std::ranges::any_of(sources, has_space);
  }

  // For a marked line. `fits` tells whether its fields would make a row of this file.
  bool is_comment(Fields fields, bool fits) {
    if (told_ == false) return false;
    if (!told_ && fits && is_marked_id(fields[0])) {
      marked_ids_ |= fields.size() > 1 && is_marked_id(fields[1]);
      if (marked_ids_) return false;
      if (!numbered_ && (spaced_ || !has_space(fields[0]))) {
        throw InputError(excerpt(fields[0]),
                         " may be an id or begin a comment; set comments=False ",
                         "if it is an id, or comments=True");
      }
    }
    ++count_;
    return true;
  }

  std::uint64_t count() const { return count_; }

 private:
  static bool has_space(std::string_view text) { return text.find(' ') != text.npos; }

  std::optional<bool> told_;
  bool marked_ids_;
  bool numbered_ = false;
  bool spaced_ = false;
  std::uint64_t count_ = 0;
};

// For the summary: `columns`, and the lines that were passed over where a reader might not expect
// it.
inline std::string layout_notes(std::string columns, const Layout& layout,
                                const CommentFilter& comments) {
  const auto note = [&](std::uint64_t count, std::string_view noun) {
    if (count > 0) columns += concat(columns.empty() ? "" : "; ", counted(count, noun), " skipped");
  };
  note(layout.titles, "title line");
  note(comments.count(), "comment line");
  return columns;
}

}  // namespace netemb
