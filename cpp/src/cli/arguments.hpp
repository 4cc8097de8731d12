// Command-line flags, derived from option tables: `num_walks` is --num-walks, and a bool is both
// --directed and --no-directed.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/options.hpp"

namespace netemb::cli {

// Ends the command with status 0.
struct HelpShown {};

// The words make no sense. Ends the command with status 2.
struct UsageError : InputError {
  using InputError::InputError;
};

// Messages about input advise in Python's spelling. This turns weighted=False into --no-weighted.
std::string with_flags(std::string message, const std::vector<OptionInfo>& options);

class Arguments;

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view purpose;
  void (*run)(Arguments&);
};

class Arguments {
 public:
  // `words` begins with the command's name.
  Arguments(std::string program, std::vector<std::string> words, std::string usage)
      : program_(std::move(program)), words_(std::move(words)), usage_(std::move(usage)) {}

  // `parse` will fill in `options`.
  template <class Options>
  void add(std::string_view title, Options& options) {
    groups_.push_back({title, describe_options(options),
                       [&options](std::string_view name, std::string_view text) {
                         set_option(options, name, text);
                       }});
  }

  // Returns the words that are not flags, of which there must be `least` to `most`.
  std::vector<std::string> parse(std::size_t least, std::size_t most);

  // In place of `parse`: runs the one of `commands` that the next word names.
  void dispatch(std::span<const Command> commands);

 private:
  struct Group {
    std::string_view title;
    std::vector<OptionInfo> options;
    std::function<void(std::string_view, std::string_view)> set;
  };

  void show_help() const;

  std::string program_;
  std::vector<std::string> words_;
  std::string usage_;
  std::vector<Group> groups_;
};

}  // namespace netemb::cli
