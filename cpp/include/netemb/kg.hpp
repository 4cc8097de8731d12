// The front door for knowledge graphs: triples in, a Model out.
//
//   netemb::Progress progress;
//   const netemb::Triples triples = netemb::read_triples("train.tsv", {}, progress);
//   const netemb::kg::Model model = netemb::kg::train(triples, nullptr, {}, progress);
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/io/kg_file.hpp"
#include "netemb/io/options_json.hpp"
#include "netemb/io/triple_text.hpp"
#include "netemb/kg/defaults.hpp"
#include "netemb/kg/evaluate.hpp"
#include "netemb/kg/predict.hpp"
#include "netemb/kg/trainer.hpp"
#include "netemb/kg/validation.hpp"
#include "netemb/train.hpp"

namespace netemb::kg {
namespace detail {

// The options that shape the result.
inline Json used_options(const TrainOptions& chosen, bool validated) {
  Json used = options_json(chosen);
  for (const char* name : {"relation_dim", "norm", "margin"}) {
    if (used[name].is_string()) used.erase(name);
  }
  used.erase("threads");
  if (!validated) {
    used.erase("validate_every");
    used.erase("patience");
  }
  return used;
}

}  // namespace detail

// With `valid`, which may be null, training can stop early and the best parameters are kept.
inline Model train(const Triples& triples, const Triples* valid, const TrainOptions& asked,
                   Progress& progress) {
  check_train_options(asked);
  if (triples.rows.empty()) throw InputError("there are no triples to train on");
  const std::size_t entities = triples.entities->size();
  const std::size_t relations = triples.relations->size();
  const Facts facts(triples.rows, entities, relations);
  const TrainOptions options = choose_options(asked, facts);
  Model model{triples.entities, triples.relations, {options, relations}, triples.rows, {}, {}};

  std::optional<Validation> validation;
  if (valid != nullptr) {
    const std::vector<Triple> rows = held_out_rows(*valid, *model.entities, *model.relations);
    std::ranges::copy_if(rows, std::back_inserter(model.known), is_seen);
    validation.emplace(rows, Facts(model.known, entities, relations), options);
  }

  Trainer trainer(model.parameters, facts, options, validation ? 1 : 0);
  const std::size_t epochs = settled(options.epochs);
  progress.begin({"training", "triples", epochs * facts.triples()});
  for (std::size_t epoch = 1; epoch <= epochs; ++epoch) {
    EpochRecord& record = model.history.emplace_back();
    record = {trainer.run_epoch(epoch - 1, progress), std::numeric_limits<double>::quiet_NaN()};
    if (!validation || (epochs - epoch) % settled(options.validate_every) != 0) continue;
    record.valid_mrr = validation->check(model.parameters, epoch, progress);
    if (validation->has_stalled()) break;
  }

  Json used = detail::used_options(options, validation.has_value());
  if (validation) {
    model.parameters.tables = validation->take_best();
    used["best_epoch"] = validation->best_epoch();
    used["valid_mrr"] = validation->best_mrr();
  }
  model.options = json_text(used);
  return model;
}

// One line on how `model` was made: "model=transe dim=256 ...".
inline std::string describe_training(const Model& model) {
  return netemb::describe_training({nullptr, {}, model.options, {}});
}

}  // namespace netemb::kg
