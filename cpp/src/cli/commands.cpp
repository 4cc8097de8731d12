#include "cli/commands.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <new>
#include <string_view>
#include <utility>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view purpose;
  void (*run)(Arguments&);
};

constexpr std::array<Command, 5> kCommands{{
    {"train", "GRAPH -o VECTORS", "Turn a graph, or a file of walks, into one vector per node",
     train_command},
    {"walk", "GRAPH [-o WALKS]", "Write random walks, one per line (by default 10 of 80 nodes)",
     walk_command},
    {"info", "FILE", "Say what a graph, a model or a file of vectors holds", info_command},
    {"similar", "VECTORS NODE...", "List the nodes nearest to each NODE, by cosine",
     similar_command},
    {"export", "VECTORS -o FILE", "Write vectors in another format", export_command},
}};

void show_commands(std::ostream& out, const std::string& program) {
  out << "usage: " << program << " COMMAND [options]\n\n";
  for (const Command& command : kCommands) {
    out << "  " << std::left << std::setw(9) << command.name << command.purpose << '\n';
  }
  out << '\n' << program << " COMMAND --help lists a command's options.\n";
}

int dispatch(const std::string& program, std::vector<std::string> words) {
  if (words.empty()) {
    show_commands(std::cerr, program);
    return 2;
  }
  const std::string name = words[0];
  if (name == "--help" || name == "-h" || name == "help") {
    show_commands(std::cout, program);
  } else if (name == "--version") {
    std::cout << "netemb " << NETEMB_VERSION << '\n';
  } else {
    const auto* command = std::ranges::find(kCommands, name, &Command::name);
    if (command == kCommands.end())
      throw UsageError("unknown command '", name, "'; see ", program, " --help");
    Arguments arguments(
        program, std::move(words),
        concat(name, ' ', command->operands, " [options]\n\n", command->purpose, '.'));
    command->run(arguments);
  }
  return 0;
}

}  // namespace

int run(std::vector<std::string> words) {
  const std::string program = std::filesystem::path(words.at(0)).filename();
  const auto fail = [&](int status, std::string_view message) {
    std::cerr << program << ": " << message << '\n';
    return status;
  };
  try {
    words.erase(words.begin());
    return dispatch(program, std::move(words));
  } catch (const HelpShown&) {
    return 0;
  } catch (const Interrupted& interrupted) {
    return fail(128 + interrupted.signal, "interrupted");
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const InputError& error) {
    return fail(1, with_flags(error.what(), describe_options<ReadOptions>()));
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace netemb::cli
