// The subcommands. Each parses its arguments, does its work and throws if it fails.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "netemb/base/options.hpp"
#include "netemb/base/threads.hpp"

namespace netemb::cli {

void train_command(Arguments& arguments);
void walk_command(Arguments& arguments);
void info_command(Arguments& arguments);
void similar_command(Arguments& arguments);
void recommend_command(Arguments& arguments);
void extend_command(Arguments& arguments);
void export_command(Arguments& arguments);
void kg_command(Arguments& arguments);
void graphs_command(Arguments& arguments);

struct ThreadOptions {
  std::optional<std::int64_t> threads = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    option(threads, {"threads", "threads to use (auto: all the cores allowed)", 1, kMaxThreads});
  }
};

// Where vectors are written.
struct OutputOptions {
  std::string output;
  std::string output_format;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(output,
           {"output", "the file to write: .netemb .emb .txt .vec .bin .npy .csv .tsv, or -"});
    option(output_format,
           {"output_format",
            "netemb, word2vec, word2vec-binary, npy, csv or tsv, whatever the ending"});
  }

  const std::string& path() const {
    if (output.empty()) throw UsageError("say where to write the vectors, as in -o vectors.emb");
    return output;
  }
};

}  // namespace netemb::cli
