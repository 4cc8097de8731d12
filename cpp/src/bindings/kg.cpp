// The module netemb._core.kg.
#include "netemb/kg.hpp"

#include <pybind11/numpy.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "ids.hpp"

namespace netemb::bindings {
namespace {

using RowArray = py::array_t<NodeId, py::array::c_style | py::array::forcecast>;
using Threads = std::optional<std::int64_t>;

// From an array with three columns, whose values must be under `limits`.
template <class Row>
std::vector<Row> checked_rows(const RowArray& array, const Triple& limits) {
  if (array.ndim() != 2 || array.shape(1) != 3) throw InputError("the rows must be N x 3");
  std::vector<Row> rows(array.shape(0));
  const NodeId* next = array.data();
  for (Row& row : rows) {
    if (next[0] >= limits.head || next[1] >= limits.relation || next[2] >= limits.tail)
      throw InputError("a row has no id");
    row = {next[0], next[1], next[2]};
    next += 3;
  }
  return rows;
}

Triple limits_of(std::size_t entities, std::size_t relations) {
  return {static_cast<NodeId>(entities), static_cast<NodeId>(relations),
          static_cast<NodeId>(entities)};
}

std::vector<kg::Query> checked_queries(const kg::Model& model, const RowArray& array) {
  return checked_rows<kg::Query>(array,
                                 limits_of(model.entities->size(), 2 * model.relations->size()));
}

RowArray array_of(const std::vector<Triple>& rows) {
  return RowArray({rows.size(), std::size_t{3}}, reinterpret_cast<const NodeId*>(rows.data()));
}

Triples build_triples(const std::shared_ptr<Ids>& entities, const std::shared_ptr<Ids>& relations,
                      const RowArray& rows, bool guessed_columns) {
  Triples triples{entities,
                  relations,
                  checked_rows<Triple>(rows, limits_of(entities->size(), relations->size())),
                  true,
                  {}};
  if (guessed_columns) refuse_misplaced_relations(triples);
  return triples;
}

// Shares the model's memory.
py::array_t<float> shared_table(const py::object& self, std::size_t name) {
  Matrix& table = self.cast<kg::Model&>().parameters.tables.at(name);
  return py::array_t<float>({table.rows(), table.cols()},
                            {table.stride() * sizeof(float), sizeof(float)}, table.row(0), self);
}

py::array_t<float> score_entities(const kg::Model& model, const RowArray& rows, Threads threads) {
  const std::vector<kg::Query> queries = checked_queries(model, rows);
  require_memory(1.0 * sizeof(float) * queries.size() * model.entities->size(),
                 concat("scoring ", queries.size(), " queries"), "ask for fewer at a time");
  py::array_t<float> scores({queries.size(), model.entities->size()});
  const std::span<float> out(scores.mutable_data(), scores.size());
  run_released(py::none(), [&](Progress& progress) {
    kg::score_entities(model.parameters, queries, out, thread_count(threads), progress);
  });
  return scores;
}

py::array_t<float> score_answers(const kg::Model& model, const RowArray& rows, Threads threads) {
  const std::vector<kg::Query> queries = checked_queries(model, rows);
  const std::vector<float> scores = run_released(py::none(), [&](Progress& progress) {
    return kg::score_answers(model.parameters, queries, thread_count(threads), progress);
  });
  return py::array_t<float>(static_cast<py::ssize_t>(scores.size()), scores.data());
}

// A list of (id, score) pairs per query, where the ids are objects of `ids`.
py::list predict(const kg::Model& model, const RowArray& rows, std::size_t k,
                 const kg::Facts* filter, const py::tuple& ids, Threads threads,
                 const py::object& listener) {
  const std::vector<kg::Query> queries = checked_queries(model, rows);
  const auto answers = run_released(listener, [&](Progress& progress) {
    return kg::predict(model.parameters, queries, k, filter, thread_count(threads), progress);
  });
  py::list lists;
  for (const auto& answer : answers) {
    py::list pairs;
    for (const auto& [entity, score] : answer) pairs.append(py::make_tuple(ids[entity], score));
    lists.append(pairs);
  }
  return lists;
}

// The ranks, the counts of unseen and known triples, and the metrics of both, heads and tails.
py::tuple evaluate(const kg::Model& model, const Triples& test, const std::vector<Triples>& more,
                   Threads threads, const py::object& listener) {
  const kg::Evaluation found = run_released(listener, [&](Progress& progress) {
    return kg::evaluate(model, test, more, thread_count(threads), progress);
  });
  py::list sides;
  for (const kg::Metrics& side : {found.both, found.heads, found.tails})
    sides.append(
        py::make_tuple(side.mrr, side.mean_rank, side.hits[0], side.hits[1], side.hits[2]));
  return py::make_tuple(
      py::array_t<double>({found.ranks.size() / 2, std::size_t{2}}, found.ranks.data()),
      found.unseen, found.known, sides);
}

void bind_triples(py::module_& module) {
  py::class_<Triples>(module, "Triples")
      .def(py::init(&build_triples))
      .def("__len__", [](const Triples& self) { return self.rows.size(); })
      .def_property_readonly("entities",
                             [](const Triples& self) { return python_ids(self.entities); })
      .def_property_readonly("relations",
                             [](const Triples& self) { return python_ids(self.relations); })
      .def_property_readonly("rows", [](const Triples& self) { return array_of(self.rows); })
      .def("summary", [](const Triples& self) { return summary(self); });
  module.def("read_triples",
             [](const std::string& path, const OptionTexts& texts, const py::object& listener) {
               const auto options = parse_options<TripleReadOptions>(texts);
               return run_released(listener, [&](Progress& progress) {
                 return read_triples(path, options, progress);
               });
             });
  module.def("choose_columns", [](Strings names, std::size_t width, const OptionTexts& texts) {
    return choose_triple_columns({std::move(names), {Strings(width)}},
                                 parse_options<TripleReadOptions>(texts));
  });
  module.def("read_option_defaults", &option_defaults<TripleReadOptions>);
}

void bind_model(py::module_& module) {
  using kg::Model;
  py::class_<kg::Facts>(module, "Facts").def(py::init([](const Model& model) {
    return kg::Facts(model.known, model.entities->size(), model.relations->size());
  }));
  py::class_<Model>(module, "Model")
      .def_property_readonly("entities",
                             [](const Model& self) { return python_ids(self.entities); })
      .def_property_readonly("relations",
                             [](const Model& self) { return python_ids(self.relations); })
      .def_property_readonly("options", [](const Model& self) { return py::bytes(self.options); })
      .def_property_readonly("history",
                             [](const Model& self) {
                               std::vector<std::pair<double, double>> history;
                               history.reserve(self.history.size());
                               for (const auto& [loss, mrr] : self.history)
                                 history.emplace_back(loss, mrr);
                               return history;
                             })
      .def("table", &shared_table)
      .def("describe", &kg::describe_training)
      .def("embedding", &kg::as_embedding)
      .def("renumber",
           [](const Model& self, const Triples& triples) {
             return array_of(renumbered(triples, *self.entities, *self.relations));
           })
      .def("score_entities", &score_entities)
      .def("score_answers", &score_answers)
      .def("predict", &predict)
      .def("evaluate", &evaluate)
      .def("save", [](const Model& self, const std::string& path,
                      const std::vector<std::string>& inputs, const py::object& listener) {
        check_output_path(path, inputs);
        run_released(listener, [&](Progress& progress) { save_model(self, path, progress); });
      });
  module.attr("unseen") = kUnseen;
  module.def("load", [](const std::string& path, bool verify, const py::object& listener) {
    return run_released(listener,
                        [&](Progress& progress) { return kg::load_model(path, verify, progress); });
  });
}

}  // namespace

void bind_kg(py::module_& module) {
  bind_triples(module);
  bind_model(module);
  module.def("train", [](const Triples& triples, const Triples* valid, const OptionTexts& texts,
                         const py::object& listener) {
    const auto options = parse_options<kg::TrainOptions>(texts);
    return run_released(
        listener, [&](Progress& progress) { return kg::train(triples, valid, options, progress); });
  });
  module.def("check_training", [](const OptionTexts& texts) {
    kg::check_train_options(parse_options<kg::TrainOptions>(texts));
  });
  module.def("train_option_defaults", &option_defaults<kg::TrainOptions>);
}

}  // namespace netemb::bindings
