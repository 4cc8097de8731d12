#include "cli/arguments.hpp"

#include <getopt.h>

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <iostream>

namespace netemb::cli {
namespace {

std::string dashed(std::string_view name) {
  std::string flag(name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

// The options that also have a flag of one letter, their first.
bool has_letter(std::string_view name) { return name == "output" || name == "k"; }

}  // namespace

std::string with_flags(std::string message, const std::vector<OptionInfo>& options) {
  const auto replace = [&](const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = message.find(from, at)) != std::string::npos; at += to.size()) {
      message.replace(at, from.size(), to);
    }
  };
  for (const OptionInfo& info : options) {
    const std::string_view name = info.spec.name;
    replace(concat(' ', name, "=True"), " --" + dashed(name));
    replace(concat(' ', name, "=False"), " --no-" + dashed(name));
    replace(concat(' ', name, '='), " --" + dashed(name) + ' ');
    if (dashed(name) != name) replace(concat(' ', name), " --" + dashed(name));
  }
  return message;
}

std::vector<std::string> Arguments::parse(std::size_t least, std::size_t most) {
  struct Flag {
    std::string spelling;
    const Group* group;
    std::string_view name;
    const char* value;  // null if the user gives it
  };
  constexpr int kFirstCode = 256;  // above the letters
  std::vector<Flag> flags;
  std::string letters = "-:h";  // other words come back in order, as code 1
  for (const Group& group : groups_) {
    for (const OptionInfo& info : group.options) {
      const std::string_view name = info.spec.name;
      flags.push_back({dashed(name), &group, name, info.is_flag ? "true" : nullptr});
      if (info.is_flag) flags.push_back({"no-" + dashed(name), &group, name, "false"});
      if (has_letter(name)) letters += concat(name[0], ':');
    }
  }
  std::vector<option> table{{"help", no_argument, nullptr, 'h'}};
  for (std::size_t i = 0; i < flags.size(); ++i) {
    table.push_back({flags[i].spelling.c_str(),
                     flags[i].value != nullptr ? no_argument : required_argument, nullptr,
                     kFirstCode + static_cast<int>(i)});
  }
  table.push_back({});

  std::vector<char*> argv;
  argv.reserve(words_.size() + 1);
  for (std::string& word : words_) argv.push_back(word.data());
  argv.push_back(nullptr);
  const int argc = static_cast<int>(words_.size());
  const std::string hint = concat("; see ", program_, ' ', words_[0], " --help");
  std::vector<std::string> rest;
  optind = 0;
  for (int code = 0; code != -1;) {
    const int next = std::max(optind, 1);
    if (next < argc && words_[next].starts_with("--")) {  // --num_walks, as in Python
      std::string& word = words_[next];
      std::replace(word.begin(), std::ranges::find(word, '='), '_', '-');
    }
    code = getopt_long(argc, argv.data(), letters.c_str(), table.data(), nullptr);
    if (code == 'h') {
      show_help();
      throw HelpShown();
    }
    if (code == '?') throw UsageError("unknown option '", words_[next], "'", hint);
    if (code == ':') throw UsageError(words_[next], " needs a value");
    if (code == 1) rest.emplace_back(optarg);
    if (code <= 1) continue;
    const Flag& flag = code >= kFirstCode ? flags[code - kFirstCode]
                                          : *std::ranges::find_if(flags, [&](const Flag& f) {
                                              return has_letter(f.name) && f.name[0] == code;
                                            });
    flag.group->set(flag.name, flag.value != nullptr ? flag.value : optarg);
  }
  rest.insert(rest.end(), words_.begin() + optind, words_.end());
  if (rest.size() > most) throw UsageError("unexpected argument '", rest[most], "'", hint);
  if (rest.size() < least)
    throw UsageError("usage: ", program_, ' ', usage_.substr(0, usage_.find('\n')));
  return rest;
}

void Arguments::dispatch(std::span<const Command> commands) {
  const std::string caller = program_.empty() ? words_[0] : concat(program_, ' ', words_[0]);
  std::string listing = concat("usage: ", caller, " COMMAND [options]\n\n");
  for (const Command& command : commands) {
    listing += concat("  ", std::left, std::setw(11), command.name, command.purpose, '\n');
  }
  listing += concat('\n', caller, " COMMAND --help lists a command's options.");
  if (words_.size() < 2) throw UsageError(listing);
  const std::string& name = words_[1];
  if (name == "--help" || name == "-h" || name == "help") {
    std::cout << listing << '\n';
    throw HelpShown();
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end())
    throw UsageError("unknown command '", name, "'; see ", caller, " --help");
  Arguments rest(caller, {words_.begin() + 1, words_.end()},
                 concat(name, ' ', command->operands, " [options]\n\n", command->purpose, '.'));
  command->run(rest);
}

void Arguments::show_help() const {
  constexpr int kFlagWidth = 28;
  std::cout << "usage: " << program_ << ' ' << usage_ << '\n';
  for (const Group& group : groups_) {
    std::cout << '\n' << group.title << ":\n";
    for (const auto& [spec, value, is_flag, is_text] : group.options) {
      const std::string flag = concat(has_letter(spec.name) ? concat('-', spec.name[0], ", ") : "",
                                      is_flag ? "--[no-]" : "--", dashed(spec.name),
                                      is_flag   ? ""
                                      : is_text ? " TEXT"
                                                : " N");
      std::cout << "  " << std::left << std::setw(kFlagWidth) << flag << spec.help;
      if (!spec.choices.empty()) std::cout << ": " << spec.choices;
      std::cout << (value.empty() ? "" : " [" + value + "]") << '\n';
    }
  }
}

}  // namespace netemb::cli
