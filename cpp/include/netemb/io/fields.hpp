// Splits a line into fields, as spreadsheets write them.
//
// Blanks around a field are dropped, and so are empty fields at the end of the line. A field in
// double quotes keeps its blanks and delimiters, and "" within it is one quote. A quote that does
// not enclose its whole field is ordinary text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace netemb {

using Fields = std::span<const std::string_view>;

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

class FieldSplitter {
 public:
  // The delimiter ' ' stands for any run of spaces and tabs.
  explicit FieldSplitter(char delimiter = ' ', bool quotes = true)
      : delimiter_(delimiter), quotes_(quotes) {}

  // Returns false if a quote is never closed; that quote is then taken as text.
  bool split(std::string_view line) {
    fields_.clear();
    unescaped_.clear();
    closed_ = true;
    stray_ = false;
    for (std::size_t at = skip_blanks(line, 0); at < line.size(); at = skip_blanks(line, at + 1)) {
      if (line[at] == '"' && quotes_) {
        if (take_quoted(line, at)) continue;
        stray_ = true;
      }
      const std::size_t start = at;
      at = field_end(line, at);
      std::size_t stop = at;
      while (stop > start && is_blank(line[stop - 1])) --stop;
      fields_.emplace_back(line.data() + start, stop - start);
    }
    while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    return closed_;
  }

  // Valid as long as the line is, and until the next split.
  Fields fields() const { return fields_; }
  char delimiter() const { return delimiter_; }

  // Whether a field of the last line began with a quote that was taken as text.
  bool saw_stray_quote() const { return stray_; }

 private:
  std::size_t skip_blanks(std::string_view line, std::size_t at) const {
    while (at < line.size() && is_blank(line[at]) && (delimiter_ != '\t' || line[at] != '\t')) ++at;
    return at;
  }

  std::size_t field_end(std::string_view line, std::size_t at) const {
    if (delimiter_ != ' ') return std::min(line.find(delimiter_, at), line.size());
    while (at < line.size() && !is_blank(line[at])) ++at;
    return at;
  }

  // Takes the field that opens at `at` and moves to its delimiter, if quotes enclose all of it.
  bool take_quoted(std::string_view line, std::size_t& at) {
    std::size_t close = line.find('"', at + 1);
    bool escaped = false;
    while (close < line.size() - 1 && line[close + 1] == '"') {
      escaped = true;
      close = line.find('"', close + 2);
    }
    if (close == std::string_view::npos) return closed_ = false;
    const std::size_t end = delimiter_ == ' ' ? close + 1 : skip_blanks(line, close + 1);
    if (end < line.size() && !(delimiter_ == ' ' ? is_blank(line[end]) : line[end] == delimiter_)) {
      return false;
    }
    const std::string_view text = line.substr(at + 1, close - at - 1);
    fields_.push_back(escaped ? unescape(text, line.size()) : text);
    at = end;
    return true;
  }

  std::string_view unescape(std::string_view text, std::size_t line_size) {
    unescaped_.reserve(line_size);  // so that earlier fields of the line never move
    const std::size_t start = unescaped_.size();
    for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) {
      unescaped_.push_back(text[i]);
    }
    return {unescaped_.data() + start, unescaped_.size() - start};
  }

  char delimiter_;
  bool quotes_;
  bool closed_ = true;
  bool stray_ = false;
  std::vector<std::string_view> fields_;
  std::vector<char> unescaped_;
};

}  // namespace netemb
