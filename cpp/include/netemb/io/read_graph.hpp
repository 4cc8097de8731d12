// Reads a graph from a text file, plain or gzip: an edge list, an adjacency list or MatrixMarket.
#pragma once

#include <string>
#include <string_view>

#include "netemb/base/error.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/graph/builder.hpp"
#include "netemb/graph/summary.hpp"
#include "netemb/io/adjacency_text.hpp"
#include "netemb/io/edge_text.hpp"
#include "netemb/io/matrix_market.hpp"
#include "netemb/io/peeked_lines.hpp"
#include "netemb/io/read_options.hpp"

namespace netemb {
namespace detail {

// The format that the path's ending names, or "auto". Pajek's .net is also used for edge lists.
inline std::string format_by_ending(const std::string& path) {
  std::string name = lowercase(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::size_t dot = name.rfind('.');
  const std::string ending = dot == name.npos ? "" : name.substr(dot + 1);
  if (ending == "adj") return "adjlist";
  return is_one_of(ending, "adjlist mtx gml graphml mat parquet") ? ending : "auto";
}

inline std::string format_by_content(const PeekedLines& lines) {
  if (is_matrix_market_banner(lines.head()[0].text)) return "mtx";
  for (const PeekedLines::Line& line : lines.head()) {
    if (is_marked(line.text)) continue;
    const std::string start = lowercase(trimmed(line.text).substr(0, 100));
    if (start.starts_with("*vertices") || start.starts_with("*network")) return "pajek";
    if (start.starts_with("<?xml") || start.starts_with("<graphml")) return "graphml";
    if (start == "graph" || start.starts_with("graph [") || start.starts_with("creator \"")) {
      return "gml";
    }
    if (start == "{" || start == "[" || start.starts_with("{\"") ||
        (start.starts_with("[[") && start.ends_with("]]") && start.find("],") != start.npos) ||
        start.starts_with("[{") || (start.ends_with('{') && start.find("graph") != start.npos)) {
      lines.fail_at(line.number,
                    "this is JSON or DOT, which netemb does not read; load it with "
                    "networkx, or save it as an edge list");
    }
    break;
  }
  return "auto";
}

}  // namespace detail

// A format that only the Python package reads, through another library.
struct ForeignFormat : InputError {
  ForeignFormat(const std::string& path, const std::string& name)
      : InputError(path, ": the ", name, " format is read only by netemb.read_graph in Python"),
        format(name) {}

  std::string format;
};

// "-" is standard input.
inline Graph read_graph(const std::string& path, const ReadOptions& options, Progress& progress,
                        int threads) {
  check_options(options);
  if (options.delimiter) parse_delimiter(*options.delimiter);
  const auto refuse_foreign = [&](const std::string& format) {
    if (!is_one_of(format, "auto edgelist adjlist mtx")) throw ForeignFormat(path, format);
  };
  std::string format = options.format == "auto" ? detail::format_by_ending(path) : options.format;
  refuse_foreign(format);
  PeekedLines lines(path, options.skip_lines, progress);
  if (lines.head().empty()) lines.fail("the file is empty");
  if (const std::string shown = detail::format_by_content(lines); shown != "auto") {
    if (options.format != "auto" && options.format != shown) {
      lines.fail_at(lines.head()[0].number, "the file is in the ", shown, " format, not ", format);
    }
    format = shown;
  }
  refuse_foreign(format);
  if (format == "mtx") return read_matrix_market(lines, options, progress, threads);
  if (format == "adjlist") return read_adjacency_text(lines, options, progress, threads);
  return read_edge_text(lines, options, progress, threads);
}

}  // namespace netemb
