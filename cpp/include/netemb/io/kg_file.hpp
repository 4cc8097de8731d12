// A knowledge-graph model as a model file, and its vectors as an Embedding for the exports.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/io/model_file.hpp"
#include "netemb/io/options_json.hpp"
#include "netemb/kg/model.hpp"
#include "netemb/node/embedding.hpp"

namespace netemb::kg {

inline constexpr const char* kModelKind = "kg";
inline constexpr std::array<const char*, kTableNames.size()> kTensorNames{
    "entity_vectors", "relation_vectors", "projections"};

inline void save_model(const Model& model, const std::string& path, Progress& progress) {
  ModelWriter writer(kModelKind, model.options);
  for (const TableName name : kTableNames) {
    const Matrix& table = model.parameters.tables[name];
    if (table.rows() > 0) writer.add(kTensorNames[name], table);
  }
  std::vector<double> history;
  for (const EpochRecord& epoch : model.history)
    history.insert(history.end(), {epoch.loss, epoch.valid_mrr});
  writer.add("history", history, {model.history.size(), 2});
  static_assert(sizeof(Triple) == 3 * sizeof(NodeId));
  writer.add("known",
             std::span(reinterpret_cast<const NodeId*>(model.known.data()), 3 * model.known.size()),
             {model.known.size(), 3});
  writer.add("entities", *model.entities);
  writer.add("relations", *model.relations);
  writer.write(path, progress);
}

namespace detail {

// Those that decide the shapes and the scores.
inline TrainOptions stored_options(const ModelReader& reader) {
  const Json stored = Json::parse(reader.options());
  TrainOptions options;
  try {
    for (const char* name : {"model", "dim", "relation_dim", "norm", "reciprocal"}) {
      const auto value = stored.find(name);
      if (value == stored.end()) continue;
      set_option(options, name, value->is_string() ? value->get<std::string>() : json_text(*value));
    }
    check_train_options(options);
  } catch (const InputError& error) {
    reader.damaged(error.what());
  }
  if (!options.dim) reader.damaged("its options lack dim");
  return options;
}

}  // namespace detail

// A table whose rows are whole cache lines stays a view of the mapped file.
inline Model load_model(const std::string& path, bool verify, Progress& progress) {
  const ModelReader reader(path, verify, progress);
  reader.expect_kind(kModelKind);
  const auto entities = std::make_shared<const Ids>(reader.ids("entities"));
  const auto relations = std::make_shared<const Ids>(reader.ids("relations"));
  if (entities->size() == 0 || relations->size() == 0) reader.damaged("it has no ids");
  Model model{entities, relations,        {detail::stored_options(reader), relations->size()},
              {},       reader.options(), {}};
  for (const TableName name : kTableNames) {
    const auto [rows, cols] = model.parameters.shape(name, entities->size());
    if (rows == 0) continue;
    Matrix table = reader.matrix(kTensorNames[name]);
    if (table.rows() != rows || table.cols() != cols)
      reader.damaged("the shape of '", kTensorNames[name], "' does not fit its ids and options");
    model.parameters.tables[name] = cols == Matrix::padded(cols) ? std::move(table) : table.clone();
  }
  const auto known = reader.values<NodeId>("known");
  model.known.reserve(known.size() / 3);
  for (std::size_t i = 0; i + 2 < known.size(); i += 3) {
    if (std::max(known[i], known[i + 2]) >= entities->size() || known[i + 1] >= relations->size())
      reader.damaged("a known triple has no id");
    model.known.push_back({known[i], known[i + 1], known[i + 2]});
  }
  const auto history = reader.values<double>("history");
  for (std::size_t i = 0; i + 1 < history.size(); i += 2)
    model.history.push_back({history[i], history[i + 1]});
  return model;
}

// A copy of the entities' vectors, or of those with which the relations predict tails.
inline Embedding as_embedding(const Model& model, bool relations) {
  Embedding embedding;
  embedding.ids = relations ? model.relations : model.entities;
  const Matrix& table = model.parameters.tables[relations ? kRelations : kEntities];
  embedding.vectors = Matrix(embedding.ids->size(), table.cols());
  for (std::size_t row = 0; row < embedding.vectors.rows(); ++row)
    std::ranges::copy(table[row], embedding.vectors.row(row));
  return embedding;
}

}  // namespace netemb::kg
