// The subcommands that start from a graph: train, walk and info.
#include <filesystem>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/io/export.hpp"
#include "netemb/io/read_graph.hpp"
#include "netemb/io/walk_file.hpp"
#include "netemb/train.hpp"

namespace netemb::cli {
namespace {

struct WalkInput {
  std::string walks;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(walks, {"walks", "train on this file of walks, one per line, in place of a graph"});
  }
};

struct WalkOutput {
  std::string output = "-";

  template <class Visitor>
  void visit(Visitor&& option) {
    option(output, {"output", "the file to write"});
  }
};

}  // namespace

void train_command(Arguments& arguments) {
  OutputOptions out;
  TrainOptions options;
  WalkInput supplied;
  ReadOptions read;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Training", options);
  arguments.add("Walks", supplied);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  std::vector<std::string> inputs = arguments.parse(0, 1);
  const bool from_walks = !supplied.walks.empty();
  if (from_walks) inputs.push_back(supplied.walks);
  if (inputs.size() != 1) throw UsageError("give either a graph or --walks");
  check_train_options(options, from_walks);
  if (from_walks) check_walk_reading(read);
  const std::string input = inputs[0];
  if (options.starts_from_vectors()) inputs.push_back(options.init.value_or(""));
  if (!options.node_types.empty()) inputs.push_back(options.node_types);
  if (!options.checkpoint.empty()) check_output_path(options.checkpoint, inputs);
  check_export_path(out.path(), out.output_format, inputs);
  if (!options.checkpoint.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(options.checkpoint)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(out.output))) {
    throw UsageError("the checkpoint and the output must be different files");
  }

  Console console(display);
  const int threads = thread_count(options.threads);
  const auto train_on = [&](const auto& source, const Ids& ids, const std::string& what) {
    check_export(ids, out.output, out.output_format);
    console.note(what);
    return train(source, options, console.progress);
  };
  Embedding embedding;
  if (from_walks) {
    const Corpus corpus = read_walks(input, read, console.progress);
    embedding = train_on(corpus, *corpus.ids(), summary(corpus));
  } else {
    const Graph graph = read_graph(input, read, console.progress, threads);
    embedding = train_on(graph, *graph.ids, summary(graph));
  }
  console.note(describe_training(embedding));
  export_embedding(embedding, out.output, out.output_format, threads, console.progress);
}

void walk_command(Arguments& arguments) {
  WalkOutput out;
  WalkOptions options;
  ReadOptions read;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Walks", options);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::vector<std::string> inputs = arguments.parse(1, 1);
  check_walk_options(options);
  check_output_path(out.output, {inputs[0], options.node_types});

  Console console(display);
  const int threads = thread_count(options.threads);
  const Graph graph = read_graph(inputs[0], read, console.progress, threads);
  console.note(summary(graph));
  const WalkShape shape = walk_shape(options);
  const auto walks = make_walks(graph, load_metapaths(graph, options, nullptr, console.progress),
                                shape, options.seed.value_or(fresh_seed()), threads);
  write_walks(*walks, shape.walk_length, *graph.ids, out.output, threads, console.progress);
}

void info_command(Arguments& arguments) {
  ReadOptions read;
  ConsoleOptions display;
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::string path = arguments.parse(1, 1)[0];

  Console console(display);
  const std::string kind = model_kind(path);
  const bool is_model = !kind.empty();
  if (is_model && kind != "embedding") {
    console.print(concat(kind == "checkpoint" ? "a checkpoint" : "a model (" + kind + ")", " of ",
                         ModelReader(path).options(), '\n'));
  } else if (is_model || path.ends_with(".emb") || path.ends_with(".vec") ||
             path.ends_with(".bin")) {
    const Embedding embedding = load_embedding(path, true, console.progress);
    console.print(
        concat(embedding.vectors.rows(), " vectors of ", embedding.vectors.cols(), " numbers\n"));
    if (is_model) console.print(describe_training(embedding) + '\n');
  } else {
    console.print(summary(read_graph(path, read, console.progress, available_threads())) + '\n');
  }
}

}  // namespace netemb::cli
