// The subcommands of kg.
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <limits>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "cli/console.hpp"
#include "cli/subcommands.hpp"
#include "netemb/io/export.hpp"
#include "netemb/kg.hpp"

namespace netemb::cli {
namespace {

struct TrainFiles {
  std::string output;
  std::string valid;
  std::string test;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(output, {"output", "the model file to write"});
    option(valid, {"valid", "validation triples, for stopping early"});
    option(test, {"test", "test triples, to evaluate the finished model on"});
  }
};

struct PredictOptions : ThreadOptions {
  std::string head;
  std::string relation;
  std::string tail;
  std::string queries;
  std::int64_t k = 10;
  bool filtered = true;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(head, {"head", "the head whose tails are wanted"});
    option(relation, {"relation", "the relation"});
    option(tail, {"tail", "the tail whose heads are wanted"});
    option(queries, {"queries", "in place of those: a file of triples, with ? for what is wanted"});
    option(k, {"k", "answers to list for each query", 1, kMaxNodes});
    option(filtered, {"filtered", "leave out the training and validation triples"});
    ThreadOptions::visit(option);
  }
};

struct ExportOptions : OutputOptions {
  bool relations = false;

  template <class Visitor>
  void visit(Visitor&& option) {
    OutputOptions::visit(option);
    option(relations, {"relations", "write the relations' vectors, not the entities'"});
  }
};

std::string table_of(const kg::Evaluation& evaluation) {
  std::string text = "side\tmrr\tmean_rank";
  for (const int cutoff : kg::Metrics::kCutoffs) text += concat("\thits@", cutoff);
  text += "\ttriples\tunseen\tknown\n";
  for (const auto& [side, metrics] : {std::pair{"both", evaluation.both},
                                      {"heads", evaluation.heads},
                                      {"tails", evaluation.tails}}) {
    text += concat(side, '\t', std::fixed, std::setprecision(4), metrics.mrr, '\t',
                   std::setprecision(1), metrics.mean_rank);
    for (const double hits : metrics.hits)
      text += concat('\t', std::fixed, std::setprecision(4), hits);
    text += concat('\t', evaluation.ranks.size() / 2, '\t', evaluation.unseen, '\t',
                   evaluation.known, '\n');
  }
  return text;
}

void train(Arguments& arguments) {
  TrainFiles files;
  kg::TrainOptions options;
  TripleReadOptions read;
  ConsoleOptions display;
  arguments.add("Files", files);
  arguments.add("Training", options);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::string path = arguments.parse(1, 1)[0];
  kg::check_train_options(options);
  if (files.output.empty() && files.test.empty())
    throw UsageError("say where to write the model, as in -o model.netemb");
  if (files.output == "-" && !files.test.empty())
    throw UsageError("the model and the test figures cannot both go to standard output");
  if (!files.output.empty()) check_output_path(files.output, {path, files.valid, files.test});
  if (const auto ending = std::filesystem::path(files.output).extension().string();
      is_one_of(lowercase(ending), ".emb .txt .vec .bin .npy .csv .tsv")) {
    throw UsageError("kg train writes a model, such as model.netemb; kg export then makes ",
                     ending);
  }

  Console console(display);
  const Triples triples = read_triples(path, read, console.progress);
  console.note(summary(triples));
  const auto held_out = [&](const std::string& file) -> std::optional<Triples> {
    if (file.empty()) return {};
    Triples found = read_triples(file, read, console.progress);
    try {
      kg::held_out_rows(found, *triples.entities, *triples.relations);  // before the training
    } catch (const InputError& error) {
      throw InputError(file, ": ", error.what());
    }
    return found;
  };
  const std::optional<Triples> valid = held_out(files.valid);
  const std::optional<Triples> test = held_out(files.test);
  const kg::Model model = kg::train(triples, valid ? &*valid : nullptr, options, console.progress);
  console.note(kg::describe_training(model));
  if (!files.output.empty()) kg::save_model(model, files.output, console.progress);
  if (test) {
    console.print(
        table_of(kg::evaluate(model, *test, {}, thread_count(options.threads), console.progress)));
  }
}

void evaluate(Arguments& arguments) {
  ThreadOptions options;
  TripleReadOptions read;
  ConsoleOptions display;
  arguments.add("Evaluation", options);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::vector<std::string> paths =
      arguments.parse(2, std::numeric_limits<std::size_t>::max());

  Console console(display);
  const kg::Model model = kg::load_model(paths[0], true, console.progress);
  const Triples test = read_triples(paths[1], read, console.progress);
  std::vector<Triples> more;
  for (std::size_t i = 2; i < paths.size(); ++i)
    more.push_back(read_triples(paths[i], read, console.progress));
  console.print(
      table_of(kg::evaluate(model, test, more, thread_count(options.threads), console.progress)));
}

// Each triple has ? for its head or its tail.
std::vector<kg::Query> posed_queries(const Triples& triples, const kg::Model& model) {
  const std::vector<Triple> rows = renumbered(triples, *model.entities, *model.relations);
  std::vector<kg::Query> queries;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string_view head = triples.entities->text(triples.rows[i].head);
    const std::string_view tail = triples.entities->text(triples.rows[i].tail);
    if ((head == "?") == (tail == "?"))
      throw InputError("query ", i + 1, " must have ? for either its head or its tail");
    if (rows[i].relation == kUnseen) {
      throw InputError("no relation ", excerpt(triples.relations->text(triples.rows[i].relation)),
                       " in the model");
    }
    queries.push_back(tail == "?" ? kg::tail_query(rows[i])
                                  : kg::head_query(rows[i], model.relations->size()));
    if (queries.back().anchor == kUnseen)
      throw InputError("no entity ", excerpt(tail == "?" ? head : tail), " in the model");
  }
  return queries;
}

Triples single_query(const PredictOptions& options) {
  Ids entities;
  Ids relations;
  for (const std::string& end : {options.head, options.tail})
    entities.push_back(end.empty() ? "?" : end);
  relations.push_back(options.relation);
  return {
      std::make_shared<Ids>(entities), std::make_shared<Ids>(relations), {{0, 0, 1}}, false, {}};
}

void predict(Arguments& arguments) {
  PredictOptions options;
  TripleReadOptions read;
  ConsoleOptions display;
  arguments.add("Prediction", options);
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::string path = arguments.parse(1, 1)[0];
  const bool single = options.queries.empty();
  if (single ? options.relation.empty() || options.head.empty() == options.tail.empty()
             : !(options.head + options.relation + options.tail).empty()) {
    throw UsageError("give --relation with either --head or --tail, or else --queries");
  }

  Console console(display);
  const kg::Model model = kg::load_model(path, true, console.progress);
  const std::size_t relations = model.relations->size();
  const std::vector<kg::Query> queries = posed_queries(
      single ? single_query(options) : read_triples(options.queries, read, console.progress),
      model);
  const kg::Facts known(options.filtered ? model.known : std::span<const Triple>(),
                        model.entities->size(), relations);
  const auto answers = kg::predict(model.parameters, queries, options.k, &known,
                                   thread_count(options.threads), console.progress);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const bool wants_tail = queries[i].link < relations;
    std::string text;
    for (const auto& [entity, score] : answers[i]) {
      for (const std::string& id :
           {model.entities->label(wants_tail ? queries[i].anchor : entity),
            model.relations->label(queries[i].link % relations),
            model.entities->label(wants_tail ? entity : queries[i].anchor)}) {
        detail::append_cell(id, '\t', text);
        text += '\t';
      }
      text += concat(std::fixed, std::setprecision(4), score, '\n');
    }
    console.print(text);
    console.progress.poll();
  }
}

void export_vectors(Arguments& arguments) {
  ExportOptions out;
  ConsoleOptions display;
  arguments.add("Output", out);
  arguments.add("Display", display);
  const std::vector<std::string> inputs = arguments.parse(1, 1);
  check_export_path(out.path(), out.output_format, inputs);

  Console console(display);
  const kg::Model model = kg::load_model(inputs[0], true, console.progress);
  export_embedding(kg::as_embedding(model, out.relations), out.output, out.output_format,
                   available_threads(), console.progress);
}

void info(Arguments& arguments) {
  TripleReadOptions read;
  ConsoleOptions display;
  arguments.add("Reading", read);
  arguments.add("Display", display);
  const std::string path = arguments.parse(1, 1)[0];

  Console console(display);
  // Only a file that can be read twice is tried as a model first.
  if (std::error_code ignored;
      std::filesystem::is_regular_file(path, ignored) &&
      model_format::has_signature(detail::first_bytes(path, console.progress))) {
    const kg::Model model = kg::load_model(path, true, console.progress);
    console.print(concat("a model of ",
                         summary(Triples{model.entities, model.relations, model.known, false, {}}),
                         '\n', kg::describe_training(model), '\n'));
  } else {
    console.print(summary(read_triples(path, read, console.progress)) + '\n');
  }
}

constexpr std::array<Command, 5> kCommands{{
    {"train", "TRIPLES -o MODEL", "Learn vectors for the entities and the relations", train},
    {"evaluate", "MODEL TEST [KNOWN...]",
     "Rank the heads and tails of TEST, leaving other true triples out", evaluate},
    {"predict", "MODEL --head ID --relation ID", "List the likeliest missing tails or heads",
     predict},
    {"export", "MODEL -o FILE", "Write the vectors for other tools", export_vectors},
    {"info", "FILE", "Say what a file of triples or a model holds", info},
}};

}  // namespace

void kg_command(Arguments& arguments) {
  try {
    arguments.dispatch(kCommands);
  } catch (const UsageError&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(with_flags(with_flags(error.what(), describe_options<TripleReadOptions>()),
                                describe_options<kg::TrainOptions>()));
  }
}

}  // namespace netemb::cli
