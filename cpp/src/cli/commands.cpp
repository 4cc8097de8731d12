#include "cli/commands.hpp"

#include <array>
#include <exception>
#include <filesystem>
#include <iostream>
#include <new>
#include <string_view>
#include <utility>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb::cli {
namespace {

constexpr std::array<Command, 9> kCommands{{
    {"train", "GRAPH -o VECTORS", "Turn a graph, or a file of walks, into one vector per node",
     train_command},
    {"walk", "GRAPH [-o WALKS]", "Write random walks, one per line (by default 10 of 80 nodes)",
     walk_command},
    {"info", "FILE", "Say what a graph, a model or a file of vectors holds", info_command},
    {"similar", "VECTORS [NODE...]", "List the nodes nearest to each NODE, or to every node",
     similar_command},
    {"recommend", "VECTORS GRAPH [NODE...]", "The same, without the links that GRAPH already has",
     recommend_command},
    {"extend", "VECTORS EDGES -o VECTORS", "Give the new nodes of EDGES vectors in the same space",
     extend_command},
    {"export", "VECTORS -o FILE", "Write vectors in another format", export_command},
    {"kg", "COMMAND", "Embed a knowledge graph, score it and predict missing facts", kg_command},
    {"graphs", "COMMAND", "Turn each graph of a collection into one vector", graphs_command},
}};

}  // namespace

int run(std::vector<std::string> words) {
  const std::string program = std::filesystem::path(words.at(0)).filename();
  const auto fail = [&](int status, std::string_view message) {
    std::cerr << program << ": " << message << '\n';
    return status;
  };
  try {
    words[0] = program;
    if (words.size() > 1 && words[1] == "--version") {
      std::cout << "netemb " << NETEMB_VERSION << '\n';
    } else {
      Arguments("", std::move(words), "").dispatch(kCommands);
    }
    return 0;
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
