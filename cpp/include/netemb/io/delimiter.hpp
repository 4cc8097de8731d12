// Which character separates the fields of a file, judged from its first lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/io/column_names.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/numbers.hpp"

namespace netemb {

// How many rows from the top a header may be.
inline constexpr std::size_t kHeaderRows = 10;

inline char parse_delimiter(std::string_view text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1 || text.find_first_of("\"\r\n") != text.npos || (text[0] & 0x80) != 0) {
    throw InputError("delimiter must be one character, tab or space, not ", excerpt(text));
  }
  return text[0];
}

namespace detail {

// How well a delimiter splits some lines.
struct Split {
  std::size_t lines = 0;     // that it splits at all
  std::size_t agreeing = 0;  // that have the commonest number of fields
  bool header = false;       // one of the first lines names a source and a target
  bool torn = false;         // an id would be blank-separated numbers, or a gap between tabs

  auto rank() const { return std::tuple(header, lines, agreeing); }
};

inline bool holds_numbers(std::string_view field) {
  if (field.find_first_of(" \t") == field.npos) return false;
  FieldSplitter words;
  words.split(field);
  return std::ranges::all_of(words.fields(), is_number);
}

inline Split try_delimiter(const std::vector<std::string_view>& lines, char delimiter) {
  Split split;
  FieldSplitter splitter(delimiter);
  std::map<std::size_t, std::size_t> lines_of_width;
  std::size_t torn = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].find(delimiter) == lines[i].npos && delimiter != ' ') continue;
    splitter.split(lines[i]);
    const Fields fields = splitter.fields();
    if (fields.size() < 2) continue;
    ++split.lines;
    split.agreeing = std::max(split.agreeing, ++lines_of_width[fields.size()]);
    if (delimiter == ' ') continue;
    if (i < kHeaderRows && !split.header) {
      const auto ends = find_named_ends({fields.begin(), fields.end()});
      split.header = ends && ends->spelled;
    }
    const bool gap = delimiter == '\t' && (fields[0].empty() || fields[1].empty());
    if (gap || holds_numbers(fields[0]) || holds_numbers(fields[1])) ++torn;
  }
  split.torn = 2 * torn > split.lines;
  return split;
}

// "a b 0,5" and "a b<tab>0.5": blanks separate the ids, and the delimiter is in or before a weight.
// "Ann Lee<tab>7" is an edge, though, unless the Lees turn up as first words too.
inline bool only_sets_off_weights(const std::vector<std::string_view>& lines, char delimiter) {
  FieldSplitter words(' ', false);
  std::set<std::string_view> firsts;
  std::vector<std::string_view> seconds;
  bool fractions = false;
  for (const std::string_view line : lines) {
    if (line.find(delimiter) == line.npos) continue;
    words.split(line);
    const Fields fields = words.fields();
    if (fields.size() != 3 || !is_number(fields[2]) ||
        line.data() + line.find(delimiter) < fields[1].data() + fields[1].size()) {
      return false;
    }
    fractions |= !is_digits(fields[2]);
    firsts.insert(fields[0]);
    seconds.push_back(fields[1]);
  }
  const auto is_first = [&](std::string_view word) { return firsts.contains(word); };
  return fractions || 4 * std::ranges::count_if(seconds, is_first) > std::ssize(seconds);
}

}  // namespace detail

// A tab, semicolon, comma or bar wins over blanks, which ids often hold, if it splits most lines.
inline char guess_delimiter(const std::vector<std::string_view>& lines) {
  char best = ' ';
  detail::Split most;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    const detail::Split split = detail::try_delimiter(lines, delimiter);
    // In "a,b,x;y" the semicolon is inside a third field.
    const bool inside = best == ';' && split.rank() == most.rank() &&
                        std::ranges::all_of(lines, [&](std::string_view line) {
                          return std::ranges::count(line.substr(0, line.find(';')), delimiter) > 1;
                        });
    if (split.rank() > most.rank() || inside) {
      best = delimiter;
      most = split;
    }
  }
  if (best == ' ' || most.header) return best;
  if (most.torn || detail::only_sets_off_weights(lines, best)) return ' ';
  if (most.lines == lines.size()) return best;
  const std::size_t by_blanks = detail::try_delimiter(lines, ' ').lines;
  if (most.lines >= by_blanks) return best;
  // Lines that it leaves whole are titles if they are at the top, and faults if they are few.
  const auto has_it = [&](std::string_view line) { return line.find(best) != line.npos; };
  const auto first = std::ranges::find_if(lines, has_it);
  const bool titled = most.lines > 1 && first - lines.begin() < static_cast<int>(kHeaderRows) &&
                      std::all_of(first, lines.end(), has_it);
  if (best == '\t') return titled && !detail::holds_numbers(lines[0]) ? best : ' ';
  return titled || 2 * most.lines > lines.size() ? best : ' ';
}

}  // namespace netemb
