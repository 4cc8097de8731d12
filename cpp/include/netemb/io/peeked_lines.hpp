// The lines of a file that are not blank, with a look at the first of them before reading starts.
// Standard input cannot be rewound, so those lines are kept and given again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/io/columns.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/lines.hpp"

namespace netemb {

inline bool is_comment_mark(char c) { return c == '#' || c == '%'; }

// Whether the line begins as a comment does.
inline bool is_marked(std::string_view line) {
  for (const char c : line) {
    if (!is_blank(c)) return is_comment_mark(c);
  }
  return false;
}

class PeekedLines {
 public:
  struct Line {
    std::string text;
    std::uint64_t number;
  };

  PeekedLines(const std::string& path, std::uint64_t skip, Progress& progress)
      : lines_(path, progress) {
    std::string_view line;
    while (lines_.number() < skip && lines_.next(line)) {
    }
    std::size_t unmarked = 0;
    std::size_t bytes = 0;
    while (unmarked < kSampleRows && (bytes < kHeadBytes || unmarked < 2) &&
           head_.size() < kHeadLines && read(line)) {
      head_.push_back({std::string(line), lines_.number()});
      unmarked += is_marked(line) ? 0 : 1;
      bytes += line.size();
      if (bytes > kMaxLineBytes) break;
    }
  }

  const std::vector<Line>& head() const { return head_; }

  // Starts again from the top. Until a rewind with `peeking` off, the input ends with its head.
  void rewind(bool peeking) {
    given_ = 0;
    peeking_ = peeking;
  }

  bool next(std::string_view& line) {
    if (given_ < head_.size()) {
      number_ = head_[given_].number;
      line = head_[given_++].text;
      return true;
    }
    if (peeking_ || !read(line)) return false;
    number_ = lines_.number();
    return true;
  }

  // Splits the line just given, joining the next ones to it while a quoted cell runs on.
  Fields split(std::string_view line, FieldSplitter& splitter) {
    joined_.clear();
    if (splitter.split(line) || splitter.delimiter() == ' ' || is_marked(line)) {
      return splitter.fields();
    }
    const std::uint64_t first = number_;
    joined_ = line;
    for (int count = 0; count < kCellLines && joined_.size() < kHeadBytes && next(line); ++count) {
      (joined_ += '\n') += line;
      if (line.find('"') == line.npos || !splitter.split(joined_)) continue;
      number_ = first;
      if (splitter.saw_stray_quote()) fail(kUnclosed);
      return splitter.fields();
    }
    if (!peeking_) lines_.fail_at(first, kUnclosed);
    return {};
  }

  // Whether the last split took in more than one line.
  bool ran_on() const { return !joined_.empty(); }

  const std::string& name() const { return lines_.name(); }
  std::uint64_t number() const { return number_; }

  template <class... Parts>
  [[noreturn]] void fail_at(std::uint64_t line, const Parts&... parts) const {
    lines_.fail_at(line, parts...);
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    lines_.fail_at(number_, parts...);
  }

  // Runs work(), and adds the current line to any InputError that lacks one.
  template <class Work>
  auto locating_errors(const Work& work) const {
    try {
      return work();
    } catch (const LineError&) {
      throw;
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  static constexpr std::size_t kHeadLines = 20'000;
  static constexpr std::size_t kHeadBytes = 1 << 20;
  static constexpr int kCellLines = 100;
  static constexpr std::string_view kUnclosed = "a quote opens a field and is never closed";

  bool read(std::string_view& line) {
    while (lines_.next(line)) {
      if (!trimmed(line).empty()) return true;
    }
    return false;
  }

  LineReader lines_;
  std::vector<Line> head_;
  std::size_t given_ = 0;
  std::uint64_t number_ = 0;
  bool peeking_ = false;
  std::string joined_;
};

}  // namespace netemb
