// The subcommands of graphs: embed, apply, subgraphs and info.
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/graphs/model.hpp"
#include "netemb/graphs/subgraphs.hpp"
#include "netemb/io/export.hpp"
#include "netemb/io/graph_model_file.hpp"
#include "netemb/io/node_set_file.hpp"
#include "netemb/io/read_collection.hpp"
#include "netemb/io/read_graph.hpp"

namespace netemb::cli {
namespace {

struct ModelOutput {
  std::string save_model;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(save_model, {"save_model", "also write the fitted model, for graphs apply"});
  }
};

struct ThreadOptions {
  std::optional<std::int64_t> threads = {};

  template <class Visitor>
  void visit(Visitor&& option) {
    graphs::Options().visit([&](const auto& /*field*/, const OptionSpec& spec) {
      if (spec.name == "threads") option(threads, spec);
    });
  }
};

struct NodeVectors {
  std::string vectors;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(vectors, {"vectors", "sum or average these vectors of nodes, in place of a graph"});
  }
};

Collection read_graphs(const std::string& path, const CollectionReadOptions& read, int threads,
                       const OutputOptions& out, Console& console) {
  Collection graphs = read_collection(path, read, console.progress, threads);
  check_export(*graphs.ids, out.output, out.output_format);
  console.note(describe_collection(graphs));
  return graphs;
}

void write_vectors(const Embedding& embedding, const OutputOptions& out, int threads,
                   Console& console) {
  console.note(describe_training(embedding));
  export_embedding(embedding, out.output, out.output_format, threads, console.progress);
}

void check_model_path(const std::string& path, const OutputOptions& out,
                      const std::vector<std::string>& inputs) {
  check_output_path(path, inputs);
  const auto is_path = [&](const std::string& other) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path)) ==
           std::filesystem::weakly_canonical(std::filesystem::absolute(other));
  };
  const bool two_files = choose_format(out.output, out.output_format).format == Format::kNpy;
  if (is_path(out.output) || (two_files && is_path(npy_ids_path(out.output)))) {
    throw UsageError("the model and the vectors must be different files");
  }
}

void embed_command(Arguments& arguments) {
  OutputOptions out;
  ModelOutput saved;
  graphs::Options options;
  CollectionReadOptions read;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Model", saved);
  arguments.add("Embedding", options);
  arguments.add("Reading an edge list", read);
  arguments.add("Display", display);
  const std::string input = arguments.parse(1, 1)[0];
  graphs::with_defaults(options);
  const std::vector<std::string> inputs = collection_files(input);
  check_export_path(out.path(), out.output_format, inputs);
  if (!saved.save_model.empty()) check_model_path(saved.save_model, out, inputs);

  Console console(display);
  const int threads = thread_count(options.threads);
  const Collection collection = read_graphs(input, read, threads, out, console);
  const graphs::Model model = graphs::fit(collection, options, console.progress);
  const Embedding embedding = graphs::embed(model, collection, threads, console.progress);
  if (!saved.save_model.empty()) graphs::save_model(model, saved.save_model, console.progress);
  write_vectors(embedding, out, threads, console);
}

void apply_command(Arguments& arguments) {
  OutputOptions out;
  ThreadOptions options;
  CollectionReadOptions read;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Embedding", options);
  arguments.add("Reading an edge list", read);
  arguments.add("Display", display);
  const std::vector<std::string> words = arguments.parse(2, 2);
  std::vector<std::string> inputs = collection_files(words[1]);
  inputs.push_back(words[0]);
  check_export_path(out.path(), out.output_format, inputs);

  Console console(display);
  const int threads = thread_count(options.threads);
  const graphs::Model model = graphs::load_model(words[0], console.progress);
  const Collection collection = read_graphs(words[1], read, threads, out, console);
  write_vectors(graphs::embed(model, collection, threads, console.progress), out, threads, console);
}

void subgraphs_command(Arguments& arguments) {
  OutputOptions out;
  graphs::SubgraphOptions options;
  NodeSetOptions set_options;
  NodeVectors given;
  ReadOptions read;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Training", options);
  arguments.add("Trained nodes", given);
  arguments.add("Reading the sets", set_options);
  arguments.add("Reading the graph", read);
  arguments.add("Display", display);
  std::vector<std::string> inputs = arguments.parse(1, 2);
  const bool trained = !given.vectors.empty();
  if (trained) inputs.insert(inputs.begin(), given.vectors);
  if (inputs.size() != 2) throw UsageError("give either a graph or --vectors, and then the sets");
  if (trained && options.method == "virtual_node")
    throw UsageError(
        "virtual nodes are trained with the graph, so give that in place of --vectors");
  graphs::check_subgraph_options(options);
  const auto usual = describe_options<TrainOptions>();
  const auto asked = describe_options(options.nodes);
  for (std::size_t i = 0; trained && i < asked.size(); ++i) {
    if (asked[i].value == usual[i].value || asked[i].spec.name == "threads") continue;
    throw UsageError(asked[i].spec.name, " is for training, and does not apply to --vectors");
  }
  if (!options.nodes.node_types.empty()) inputs.push_back(options.nodes.node_types);
  if (options.nodes.starts_from_vectors()) inputs.push_back(settled(options.nodes.init));
  check_export_path(out.path(), out.output_format, inputs);

  Console console(display);
  const int threads = thread_count(options.nodes.threads);
  const auto read_sets = [&](const Ids& nodes) {
    NodeSets sets = read_node_sets(inputs[1], nodes, set_options, console.progress);
    check_export(*sets.ids, out.output, out.output_format);
    console.note(concat(counted(sets.size(), "set"), ", ", counted(sets.nodes.size(), "member")));
    return sets;
  };
  if (trained) {
    const Embedding nodes = load_embedding(inputs[0], true, console.progress);
    const NodeSets sets = read_sets(*nodes.ids);
    Matrix pooled = graphs::pool_nodes(nodes.vectors, sets, options.method == "mean", threads,
                                       console.progress);
    const std::string used = json_text({{"method", options.method}});
    write_vectors({sets.ids, std::move(pooled), used, {}}, out, threads, console);
  } else {
    const Graph graph = read_graph(inputs[0], read, console.progress, threads);
    console.note(summary(graph));
    write_vectors(graphs::embed_subgraphs(graph, read_sets(*graph.ids), options, console.progress),
                  out, threads, console);
  }
}

void describe_command(Arguments& arguments) {
  CollectionReadOptions read;
  ConsoleOptions display;
  arguments.add("Reading an edge list", read);
  arguments.add("Display", display);
  const std::string path = arguments.parse(1, 1)[0];

  Console console(display);
  if (!model_kind(path).empty()) {
    const graphs::Model model = graphs::load_model(path, console.progress);
    console.print("a model of whole graphs: " + graphs::used_options(model.options) + '\n');
  } else {
    const Collection graphs = read_collection(path, read, console.progress, available_threads());
    console.print(describe_collection(graphs) + '\n');
  }
}

constexpr std::array<Command, 4> kCommands{{
    {"embed", "GRAPHS -o VECTORS",
     "Turn each graph of a TU folder, or of an edge list with a graph column, into a vector",
     embed_command},
    {"apply", "MODEL GRAPHS -o VECTORS", "Embed other graphs with a model that embed saved",
     apply_command},
    {"subgraphs", "GRAPH SETS -o VECTORS", "Turn each set of a graph's nodes into a vector",
     subgraphs_command},
    {"info", "FILE", "Say what a collection of graphs, or a model of one, holds", describe_command},
}};

}  // namespace

void graphs_command(Arguments& arguments) {
  try {
    arguments.dispatch(kCommands);
  } catch (const UsageError&) {
    throw;
  } catch (const InputError& error) {
    std::string message = with_flags(error.what(), describe_options<CollectionReadOptions>());
    message = with_flags(message, describe_options<graphs::Options>());
    throw InputError(with_flags(message, describe_options<NodeSetOptions>()));
  }
}

}  // namespace netemb::cli
