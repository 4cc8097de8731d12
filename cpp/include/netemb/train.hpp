// The library's front door: a graph or supplied walks in, an Embedding out.
//
//   netemb::TrainOptions options;
//   options.method = "node2vec";
//   netemb::Embedding embedding = netemb::train(graph, options);
#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>

#include "netemb/base/digest.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/io/checkpoint.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/metapath_options.hpp"
#include "netemb/io/options_json.hpp"
#include "netemb/node/defaults.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/options.hpp"
#include "netemb/node/training.hpp"

namespace netemb {

// Objects that take the place of the files that options name.
struct Supplied {
  const Embedding* start = nullptr;   // for `init`
  const Ids* frozen = nullptr;        // narrows `freeze` to these nodes
  const NodeLabels* types = nullptr;  // for `node_types`
};

namespace detail {

// The options that shape the result.
inline Json used_options(const TrainOptions& chosen) {
  Json used = options_json(chosen);
  const auto drop = [&](bool unused, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (unused) used.erase(name);
    }
  };
  drop(true, {"threads", "checkpoint", "checkpoint_interval", "node_types"});
  drop(chosen.metapath.empty(), {"metapath"});
  drop(!chosen.freeze, {"freeze"});
  drop(!chosen.by_degree || chosen.is_spectral(), {"by_degree"});
  drop(chosen.method != "node2vec", {"p", "q"});
  drop(!chosen.is_line(), {"order"});
  drop(!chosen.num_walks, {"num_walks", "walk_length"});
  drop(chosen.is_line() || chosen.is_spectral(), {"num_walks", "walk_length", "window"});
  drop(chosen.is_spectral(), {"reg", "negatives", "epochs", "lr", "lr_schedule", "init", "preset"});
  if (chosen.starts_from_vectors()) used["init"] = "vectors";  // a model does not give paths away
  return used;
}

inline std::string input_digest(const TrainingInput& input, const WarmStart* start) {
  Digest digest = input.digest();
  if (start != nullptr) start->add_to(digest);
  return concat(input.ids()->size(), " nodes, CRC-32 ", digest.value);
}

inline Embedding load_start(const std::string& path, Progress& progress) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    throw InputError("init must be spectral, random or a file of vectors, and there is no file '",
                     path, "'");
  }
  return load_embedding(path, true, progress);
}

inline Embedding train(const TrainingInput& input, TrainOptions options, Progress& progress,
                       const Supplied& supplied) {
  const std::size_t nodes = input.ids()->size();
  constexpr double kOtherBytesPerNode = 100;
  require_memory(nodes * (2.0 * sizeof(float) * Matrix::padded(options.dim) + kOtherBytesPerNode),
                 concat("training ", nodes, " nodes at dim ", options.dim), "lower dim");
  Embedding loaded;
  std::unique_ptr<WarmStart> start;
  if (options.starts_from_vectors()) {
    if (supplied.start == nullptr) loaded = load_start(settled(options.init), progress);
    const Embedding& given = supplied.start != nullptr ? *supplied.start : loaded;
    if (given.vectors.cols() != static_cast<std::size_t>(options.dim)) {
      throw InputError("init has vectors of ", given.vectors.cols(), " numbers, and dim is ",
                       options.dim, "; set dim to match");
    }
    start = std::make_unique<WarmStart>(given, *input.ids(), options.freeze, supplied.frozen);
  }

  const bool repeatable = options.seed.has_value();
  std::optional<Checkpoint> checkpoint;
  if (!options.checkpoint.empty()) {
    checkpoint.emplace(options, progress);
    if (!options.seed) options.seed = checkpoint->seed();
  }
  const TrainOptions chosen = choose_options(options, input.statistics());
  Json used = used_options(chosen);
  TrainState state;
  SafePoints::Save save;
  if (checkpoint) {
    state = checkpoint->resume(used, input_digest(input, start.get()), nodes);
    save = [&](const TrainState& reached, bool now) { checkpoint->save(reached, now); };
  }

  SafePoints points(progress, save);
  Training training(input, chosen, start.get(), repeatable, points);
  Matrix vectors = training.run(state);
  if (start) start->restore(vectors);
  if (!chosen.is_spectral()) {
    used["reg"] = training.penalty().reg;
    used["reg_per_pair"] = training.penalty().per_pair;
  }
  const Adjacency* graph = input.undirected();
  return {input.ids(), std::move(vectors), json_text(used), std::move(state.history),
          graph != nullptr ? degrees_of(*graph) : std::vector<std::uint32_t>()};
}

}  // namespace detail

// `source` is a Graph or a Corpus.
template <class Source>
Embedding train(const Source& source, TrainOptions options, Progress& progress,
                const Supplied& supplied = {}) {
  if (supplied.start != nullptr) options.init = "vectors";
  if (supplied.frozen != nullptr) options.freeze = true;
  if (supplied.types != nullptr) options.node_types = "given";
  check_train_options(options, std::is_same_v<Source, Corpus>);
  if constexpr (std::is_same_v<Source, Corpus>) {
    return detail::train(TrainingInput(source), options, progress, supplied);
  } else {
    const TrainingInput input(source, load_metapaths(source, options, supplied.types, progress));
    return detail::train(input, options, progress, supplied);
  }
}

template <class Source>
Embedding train(const Source& source, const TrainOptions& options = {}) {
  Progress quiet;
  return train(source, options, quiet);
}

// One line on how `embedding` was made: "method=deepwalk dim=128 reg=61.2 ...".
inline std::string describe_training(const Embedding& embedding) {
  std::string line;
  const Json used = Json::parse(embedding.options);
  for (const auto& [name, value] : used.items()) {
    line += concat(line.empty() ? "" : " ", name, '=',
                   value.is_string()         ? value.get<std::string>()
                   : value.is_number_float() ? concat(value.get<double>())
                                             : json_text(value));
  }
  return line;
}

}  // namespace netemb
