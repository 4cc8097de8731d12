// The rows of a delimited file that is not a graph, laid out by the same rules as an edge list.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "netemb/base/progress.hpp"
#include "netemb/io/layout.hpp"

namespace netemb {

class TextRows {
 public:
  TextRows(const std::string& path, ReadOptions options, Progress& progress)
      : options_(std::move(options)), lines_(path, options_.skip_lines, progress) {
    if (lines_.head().empty()) lines_.fail("the file is empty");
    layout_ = find_layout(lines_, options_, false);
  }

  // The header, if there is one, and the first rows.
  const Table& head() const { return layout_.table; }

  // For a caller that knows a header where the general rules saw none. Rows before `row` are
  // titles.
  void take_first_row_as_header(std::size_t row = 0) {
    auto& [names, rows] = layout_.table;
    names = std::move(rows[row]);
    layout_.preamble = layout_.numbers[row];
    rows.erase(rows.begin(), rows.begin() + row + 1);
    layout_.numbers.erase(layout_.numbers.begin(), layout_.numbers.begin() + row + 1);
  }

  // Calls visit(fields) for each row of data. An InputError from it gains the file and the line.
  template <class Visit>
  void read(const Visit& visit) {
    CommentFilter comments(layout_, options_, 0);
    FieldSplitter splitter(layout_.delimiter);
    const std::size_t width = head().rows.empty() ? 2 : head().rows[0].size();
    lines_.locating_errors([&] {
      for (std::string_view line; lines_.next(line);) {
        const bool marked = is_marked(line);
        const Fields fields = without_remark(lines_.split(line, splitter), layout_.delimiter);
        if (lines_.number() <= layout_.preamble || fields.empty()) continue;
        if (marked && comments.is_comment(fields, fields.size() == width)) continue;
        if (!std::ranges::equal(fields, head().names)) visit(fields);
      }
    });
  }

  char delimiter() const { return layout_.delimiter; }
  const PeekedLines& lines() const { return lines_; }

 private:
  ReadOptions options_;
  PeekedLines lines_;
  Layout layout_;
};

}  // namespace netemb
