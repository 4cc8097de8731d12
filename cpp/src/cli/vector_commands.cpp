// The subcommands that start from vectors: similar and export.
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <limits>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/export.hpp"
#include "netemb/node/similar.hpp"

namespace netemb::cli {
namespace {

struct SimilarOptions {
  std::int64_t k = 10;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(k, {"k", "neighbours to list for each node", 1, kMaxNodes});
  }
};

}  // namespace

void similar_command(Arguments& arguments) {
  SimilarOptions options;
  ConsoleOptions display;
  arguments.add("Search", options);
  arguments.add("Display", display);
  const std::vector<std::string> words =
      arguments.parse(2, std::numeric_limits<std::size_t>::max());

  Console console(display);
  const Embedding embedding = load_embedding(words[0], true, console.progress);
  const Ids& ids = *embedding.ids;
  std::vector<NodeId> rows;
  for (std::size_t i = 1; i < words.size(); ++i) rows.push_back(find_row(ids, words[i]));
  const auto answers =
      most_similar(embedding.vectors, rows, options.k, available_threads(), console.progress);
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Neighbour& neighbour : answers[i]) {
      for (const NodeId row : {rows[i], neighbour.row}) {
        detail::append_cell(ids.label(row), '\t', text);
        text += '\t';
      }
      text += concat(std::fixed, std::setprecision(4), neighbour.score, '\n');
    }
  }
  console.print(text);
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
