// Numbers as people write them: 0.5, .5, +1, 1e-8, 0,5 and 1,234.5.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "netemb/base/error.hpp"
#include "netemb/graph/edge_list.hpp"
#include "netemb/io/lines.hpp"

namespace netemb {

enum class DecimalMark : std::uint8_t { kUnknown, kPoint, kComma };

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

inline std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

namespace detail {

inline std::string_view unsigned_part(std::string_view text) {
  return text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
}

// With a decimal point and no grouping. Beyond the range of a double it gives the nearest one.
inline std::optional<double> parse_plain(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  if (error == std::errc()) return value;
  const bool tiny = text.find("e-") != text.npos || text.find("E-") != text.npos;
  value = tiny ? std::numeric_limits<double>::min() : std::numeric_limits<double>::infinity();
  return text.starts_with('-') ? -value : value;
}

// Whether the digits are in groups of three, as in 12,345,678.
inline bool is_grouped(std::string_view whole, char separator) {
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if ((whole.size() - i) % 4 == 0 ? whole[i] != separator : !is_digit(whole[i])) return false;
  }
  return true;
}

// The number if `mark` is its decimal mark.
inline std::optional<double> parse_marked(std::string_view text, char mark) {
  const char separator = mark == '.' ? ',' : '.';
  if (text.find(separator) == text.npos) {
    if (mark == '.') return parse_plain(text);
  } else if (text.rfind(separator) > text.find(mark) ||
             !is_grouped(unsigned_part(text.substr(0, text.find(mark))), separator)) {
    return {};
  }
  std::string plain(text);
  std::erase(plain, separator);
  std::ranges::replace(plain, mark, '.');
  return parse_plain(plain);
}

}  // namespace detail

// In any of the spellings. Where there are two readings, the one with a decimal point.
inline std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> value = detail::parse_marked(text, '.');
  return value || text.find(',') == text.npos ? value : detail::parse_marked(text, ',');
}

inline bool is_number(std::string_view text) { return parse_number(text).has_value(); }

// The decimal mark that this number proves its file to use, if it does.
inline DecimalMark decimal_mark_of(std::string_view text) {
  const bool point = detail::parse_marked(text, '.').has_value();
  const bool comma = detail::parse_marked(text, ',').has_value();
  return point == comma ? DecimalMark::kUnknown : point ? DecimalMark::kPoint : DecimalMark::kComma;
}

// `mark` settles 1,234 and 1.234, which have two readings.
inline double parse_weight(std::string_view text, DecimalMark mark) {
  std::optional<double> value;
  if (mark == DecimalMark::kComma) value = detail::parse_marked(text, ',');
  if (!value) value = detail::parse_plain(text);
  if (value) return *value;
  if (text.empty()) throw InputError("the weight is missing; ", kIgnoreWeights);
  value = parse_number(text);
  if (!value) throw InputError("the weight ", excerpt(text), " is not a number; ", kIgnoreWeights);
  if (mark == DecimalMark::kUnknown && decimal_mark_of(text) == DecimalMark::kUnknown) {
    throw InputError("the comma in the weight ", excerpt(text),
                     " may mark decimals or thousands; set decimal='comma' or decimal='point'");
  }
  return *value;
}

}  // namespace netemb
