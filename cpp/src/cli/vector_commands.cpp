// The subcommands that start from vectors: similar, recommend, extend and export.
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/export.hpp"
#include "netemb/io/read_graph.hpp"
#include "netemb/node/extend.hpp"
#include "netemb/node/recommend.hpp"
#include "netemb/node/similar.hpp"

namespace netemb::cli {
namespace {

struct SimilarOptions : ThreadOptions {
  std::int64_t k = 10;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(k, {"k", "neighbours to list for each node", 1, kMaxNodes});
    ThreadOptions::visit(option);
  }
};

constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

// All the rows, if there are no labels.
std::vector<NodeId> find_rows(const Ids& ids, std::span<const std::string> labels) {
  std::vector<NodeId> rows(labels.empty() ? ids.size() : 0);
  std::iota(rows.begin(), rows.end(), 0);
  for (const std::string& label : labels) rows.push_back(find_row(ids, label));
  return rows;
}

void print_neighbours(const Ids& ids, const std::vector<NodeId>& rows,
                      const std::vector<std::vector<Neighbour>>& answers, Console& console) {
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Neighbour& neighbour : answers[i]) {
      for (const NodeId row : {rows[i], neighbour.row}) {
        detail::append_cell(ids.label(row), '\t', text);
        text += '\t';
      }
      std::array<char, 16> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(),
                                               neighbour.score, std::chars_format::fixed, 4)
                                     .ptr);
      text += '\n';
    }
  }
  console.print(text);
}

Graph read_edges_of(const Ids& model, const std::string& path, ReadOptions read, int threads,
                    Console& console) {
  if (!model.sides.empty() && !read.bipartite) read.bipartite = true;
  return read_graph(path, read, console.progress, threads);
}

}  // namespace

void similar_command(Arguments& arguments) {
  SimilarOptions options;
  ConsoleOptions display;
  arguments.add("Search", options);
  arguments.add("Display", display);
  const std::vector<std::string> words = arguments.parse(1, kAnyNumber);

  Console console(display);
  const Embedding embedding = load_embedding(words[0], true, console.progress);
  const std::vector<NodeId> rows = find_rows(*embedding.ids, std::span(words).subspan(1));
  const auto answers = most_similar(embedding.vectors, rows, options.k,
                                    thread_count(options.threads), console.progress);
  print_neighbours(*embedding.ids, rows, answers, console);
}

void recommend_command(Arguments& arguments) {
  SimilarOptions options;
  ReadOptions read;
  ConsoleOptions display;
  arguments.add("Search", options);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::vector<std::string> words = arguments.parse(2, kAnyNumber);

  Console console(display);
  const int threads = thread_count(options.threads);
  const Embedding embedding = load_embedding(words[0], true, console.progress);
  const std::vector<NodeId> rows = find_rows(*embedding.ids, std::span(words).subspan(2));
  const Graph known = read_edges_of(*embedding.ids, words[1], read, threads, console);
  const auto answers = most_similar(embedding.vectors, rows, options.k, threads, console.progress,
                                    UnknownLinks(*embedding.ids, known));
  print_neighbours(*embedding.ids, rows, answers, console);
}

void extend_command(Arguments& arguments) {
  OutputOptions out;
  ThreadOptions options;
  ReadOptions read;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Extending", options);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::vector<std::string> inputs = arguments.parse(2, 2);
  // A model file that results holds all of the old one, so it may take its place.
  const bool keeps_all =
      out.output_format.empty() ? out.path().ends_with(".netemb") : out.output_format == "netemb";
  check_export_path(out.path(), out.output_format, keeps_all ? Strings{inputs[1]} : inputs);

  Console console(display);
  const int threads = thread_count(options.threads);
  const Embedding old = load_embedding(inputs[0], true, console.progress);
  Graph edges = read_edges_of(*old.ids, inputs[1], read, threads, console);
  edges.ids = typed_like(*edges.ids, *old.ids);
  const Embedding bigger = extend(old, edges, threads, console.progress);
  console.note(
      concat(summary(edges), "; ", counted(bigger.ids->size() - old.ids->size(), "new node")));
  export_embedding(bigger, out.output, out.output_format, threads, console.progress);
}

void export_command(Arguments& arguments) {
  OutputOptions out;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Display", display);
  const std::vector<std::string> inputs = arguments.parse(1, 1);
  check_export_path(out.path(), out.output_format, inputs);

  Console console(display);
  export_embedding(load_embedding(inputs[0], true, console.progress), out.output, out.output_format,
                   available_threads(), console.progress);
}

}  // namespace netemb::cli
