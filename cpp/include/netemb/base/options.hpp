// Option tables. A struct of options lists each field once, in `visit`, with its name, help and
// range; its member initialisers are the defaults. Command-line flags, Python keywords, validation,
// help and saved metadata are all visitors over that list.
//
// A field is a bool, std::int64_t, double or std::string, or a std::optional of one of them, which
// is empty when the value is left to netemb ("auto").
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "netemb/base/error.hpp"

namespace netemb {

struct OptionSpec {
  std::string_view name;
  std::string_view help;
  double min = std::numeric_limits<double>::lowest();  // numbers: the closed range
  double max = std::numeric_limits<double>::max();
  std::string_view choices = {};  // strings: "a|b|c", or empty for any text
};

// One row of a table, as text.
struct OptionInfo {
  OptionSpec spec;
  std::string value;  // "auto" when unset
  bool is_flag;       // a bool
  bool is_text;       // a std::string
};

namespace detail {

template <class T>
struct Unwrapped {
  using type = T;
};
template <class T>
struct Unwrapped<std::optional<T>> {
  using type = T;
};

template <class T>
std::string option_text(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else {
    return value ? option_text(*value) : "auto";
  }
}

template <class T>
void check_option(const T& value, const OptionSpec& spec) {
  if constexpr (std::is_same_v<T, std::string>) {
    const bool listed = value.find('|') == std::string::npos &&
                        concat('|', spec.choices, '|').find('|' + value + '|') != std::string::npos;
    if (!spec.choices.empty() && !listed) {
      throw InputError(spec.name, " must be one of ", spec.choices, ", not '", value, "'");
    }
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (!(static_cast<double>(value) >= spec.min && static_cast<double>(value) <= spec.max)) {
      throw InputError(spec.name, " must be between ", spec.min, " and ", spec.max, ", not ",
                       option_text(value));
    }
  } else if (value) {
    check_option(*value, spec);
  }
}

template <class T>
void parse_option(T& field, const OptionSpec& spec, std::string_view text) {
  if constexpr (std::is_same_v<T, bool>) {
    if (text != "true" && text != "false") {
      throw InputError(spec.name, " must be true or false, not '", text, "'");
    }
    field = text == "true";
  } else if constexpr (std::is_arithmetic_v<T>) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), field);
    if (error != std::errc() || end != text.data() + text.size()) {
      throw InputError(spec.name, " must be ",
                       std::is_integral_v<T> ? "a 64-bit integer" : "a number", ", not '", text,
                       "'");
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    field = text;
  } else if (text == "auto") {
    field.reset();
  } else {
    parse_option(field.emplace(), spec, text);
  }
}

}  // namespace detail

// The value of an option that must have been given or chosen by now.
template <class T>
const T& settled(const std::optional<T>& option) {
  if (!option) throw std::logic_error("an option was never chosen");
  return *option;
}

// Sets and checks one option. Returns false if the table has no such name.
template <class Options>
bool set_option(Options& options, std::string_view name, std::string_view text) {
  bool found = false;
  options.visit([&](auto& field, const OptionSpec& spec) {
    if (spec.name != name) return;
    found = true;
    detail::parse_option(field, spec, text);
    detail::check_option(field, spec);
  });
  return found;
}

// Throws an InputError that names the first option out of its range.
template <class Options>
void check_options(Options options) {
  options.visit(
      [](const auto& field, const OptionSpec& spec) { detail::check_option(field, spec); });
}

template <class Options>
std::vector<OptionInfo> describe_options(Options options = {}) {
  std::vector<OptionInfo> rows;
  options.visit([&]<class Field>(const Field& field, const OptionSpec& spec) {
    using Value = typename detail::Unwrapped<Field>::type;
    rows.push_back({spec, detail::option_text(field), std::is_same_v<Value, bool>,
                    std::is_same_v<Value, std::string>});
  });
  return rows;
}

}  // namespace netemb
