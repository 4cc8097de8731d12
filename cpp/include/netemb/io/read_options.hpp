// How to read a graph. What is left unset is worked out from the input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "netemb/base/options.hpp"
#include "netemb/graph/assemble.hpp"

namespace netemb {

struct ReadOptions : BuildOptions {
  std::optional<bool> bipartite = {};
  std::optional<bool> weighted = {};
  std::string format = "auto";
  std::optional<std::string> source_column = {};
  std::optional<std::string> target_column = {};
  std::optional<std::string> weight_column = {};
  std::optional<bool> header = {};
  std::optional<std::string> delimiter = {};
  std::string decimal = "auto";
  std::optional<bool> comments = {};
  std::int64_t skip_lines = 0;

  template <class Visitor>
  void visit(Visitor&& option) {
    BuildOptions::visit(option);
    option(bipartite,
           {"bipartite", "sources and targets are two kinds of node, with separate ids"});
    option(weighted, {"weighted", "use edge weights (auto: if the input has them)"});
    option(
        format,
        {.name = "format",
         .help = "the kind of file (auto: by its ending or first line; from gml on, Python only)",
         .choices = "auto|edgelist|adjlist|mtx|gml|graphml|pajek|mat|parquet"});
    option(source_column, {"source_column", "the sources' column: a name, or a position from 0"});
    option(target_column, {"target_column", "the targets' column: a name, or a position from 0"});
    option(weight_column, {"weight_column", "the weights' column: a name, or a position from 0"});
    option(header, {"header", "the first row names the columns"});
    option(delimiter, {"delimiter", "what separates fields: one character, tab or space"});
    option(decimal, {.name = "decimal",
                     .help = "the decimal mark, for a weight such as 1,234",
                     .choices = "auto|point|comma"});
    option(comments, {"comments", "lines that begin with # or % are comments"});
    option(skip_lines, {"skip_lines", "lines to pass over at the top of the file", 0, 1e15});
  }
};

}  // namespace netemb
