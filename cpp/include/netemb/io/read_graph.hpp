// Reads a graph from a text file, plain or gzip.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "netemb/graph/builder.hpp"
#include "netemb/graph/summary.hpp"
#include "netemb/io/fields.hpp"
#include "netemb/io/lines.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {

// "-" is standard input.
inline Graph read_graph(const std::string& path, const ReadOptions& options, Progress& progress,
                        int threads) {
  check_options(options);
  LineReader lines(path, progress);
  GraphBuilder builder(options.bipartite.value_or(false));
  FieldSplitter splitter;
  for (std::string_view line; lines.next(line);) {
    if (lines.number() == 1 && line.find(',') != line.npos) splitter = FieldSplitter(',');
    splitter.split(line);
    const Fields fields = splitter.fields();
    if (fields.empty()) continue;
    if (fields.size() < 2 || fields.size() > 3) lines.fail("expected two or three fields");
    builder.add_edge(
        fields[0], fields[1],
        fields.size() == 3 ? std::optional(std::stod(std::string(fields[2]))) : std::nullopt);
  }
  return std::move(builder).build(options, progress, threads);
}

}  // namespace netemb
