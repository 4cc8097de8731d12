// _core.Embedding: its vectors as a NumPy array, its files, and what is done with it.
#include "netemb/node/embedding.hpp"

#include <pybind11/numpy.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "ids.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/export.hpp"
#include "netemb/node/extend.hpp"
#include "netemb/node/map.hpp"
#include "netemb/node/recommend.hpp"
#include "netemb/node/similar.hpp"

namespace netemb::bindings {
namespace {

using FloatArray = py::array_t<float, py::array::c_style | py::array::forcecast>;
using Groups = std::vector<std::array<double, 4>>;
using History = std::vector<std::tuple<double, double, Groups>>;

// Closes the gaps between padded rows, in place, so that NumPy can share the memory.
void pack(Matrix& matrix) {
  const std::size_t cols = matrix.cols();
  if (matrix.stride() == cols) return;
  const auto padded = std::make_shared<Matrix>(std::move(matrix));
  float* first = padded->row(0);
  for (std::size_t i = 1; i < padded->rows(); ++i) {
    std::memmove(first + i * cols, padded->row(i), cols * sizeof(float));
  }
  matrix = Matrix(std::shared_ptr<float>(padded, first), padded->rows(), cols, cols);
}

py::array_t<float> shared_vectors(const py::object& self) {
  Matrix& vectors = self.cast<Embedding&>().vectors;
  pack(vectors);
  return py::array_t<float>({vectors.rows(), vectors.cols()}, vectors.row(0), self);
}

Embedding from_parts(std::shared_ptr<Ids> ids, const FloatArray& vectors, std::string options,
                     const History& history, std::vector<std::uint32_t> degrees) {
  if (vectors.ndim() != 2 || std::cmp_not_equal(vectors.shape(0), ids->size()) ||
      vectors.size() == 0) {
    throw InputError("vectors must be a non-empty matrix with one row for each of the ",
                     ids->size(), " ids, not of shape ",
                     py::str(vectors.attr("shape")).cast<std::string>());
  }
  if (!degrees.empty() && degrees.size() != ids->size())
    throw InputError("there must be one degree per id");
  Embedding embedding{std::move(ids),
                      Matrix(vectors.shape(0), vectors.shape(1)),
                      std::move(options),
                      {},
                      std::move(degrees)};
  for (py::ssize_t i = 0; i < vectors.shape(0); ++i) {
    std::copy_n(vectors.data(i), vectors.shape(1), embedding.vectors.row(i));
  }
  for (const auto& [loss, mean_norm, groups] : history) {
    embedding.history.push_back({loss, mean_norm});
    for (const auto& group : groups)
      embedding.history.back().by_degree.push_back({group[0], group[1], group[2], group[3]});
  }
  return embedding;
}

History history_of(const Embedding& embedding) {
  History history;
  for (const EpochStats& epoch : embedding.history) {
    auto& groups = std::get<2>(history.emplace_back(epoch.loss, epoch.mean_norm, Groups()));
    for (const auto& [least, most, loss, norm] : epoch.by_degree)
      groups.push_back({least, most, loss, norm});
  }
  return history;
}

// The neighbours' rows and scores, end to end, and how many each query has.
py::tuple similar_rows(const Embedding& embedding, const std::vector<NodeId>& rows, std::size_t k,
                       const UnknownLinks* unknown, std::optional<std::int64_t> threads,
                       const py::object& listener) {
  const auto answers = run_released(listener, [&](Progress& progress) {
    return most_similar(embedding.vectors, rows, k, thread_count(threads), progress,
                        unknown != nullptr ? Eligible(std::cref(*unknown)) : Eligible());
  });
  std::vector<NodeId> found;
  std::vector<float> scores;
  std::vector<std::size_t> counts;
  for (const auto& answer : answers) {
    counts.push_back(answer.size());
    for (const Neighbour neighbour : answer) {
      found.push_back(neighbour.row);
      scores.push_back(neighbour.score);
    }
  }
  return py::make_tuple(found, scores, counts);
}

Embedding extended(const Embedding& old, Graph edges, bool from_file,
                   std::optional<std::int64_t> threads, const py::object& listener) {
  return run_released(listener, [&](Progress& progress) {
    if (from_file) edges.ids = typed_like(*edges.ids, *old.ids);
    return extend(old, edges, thread_count(threads), progress);
  });
}

// `start` has two numbers for each row of `vectors`.
FloatArray map_of(const FloatArray& vectors, const FloatArray& start, std::uint64_t seed,
                  std::optional<std::int64_t> threads, const py::object& listener) {
  const std::size_t count = vectors.shape(0);
  const Matrix view({std::shared_ptr<float>(), const_cast<float*>(vectors.data())}, count,
                    vectors.shape(1), vectors.shape(1));
  std::vector<Point> points(count);
  for (std::size_t i = 0; i < count; ++i) points[i] = {start.at(i, 0), start.at(i, 1)};
  run_released(listener, [&](Progress& progress) {
    const int team = thread_count(threads);
    lay_out(neighbour_graph(view, team, progress), points, seed, team, progress);
  });
  return FloatArray({count, std::size_t{2}}, reinterpret_cast<const float*>(points.data()));
}

void export_file(const Embedding& embedding, const std::string& path, const std::string& format,
                 const std::vector<std::string>& inputs, std::optional<std::int64_t> threads,
                 const py::object& listener) {
  run_released(listener, [&](Progress& progress) {
    check_export_path(path, format, inputs);
    export_embedding(embedding, path, format, thread_count(threads), progress);
  });
}

Embedding load_file(const std::string& path, bool verify, const py::object& listener) {
  return run_released(listener,
                      [&](Progress& progress) { return load_embedding(path, verify, progress); });
}

}  // namespace

void bind_embedding(py::module_& module) {
  py::class_<UnknownLinks>(module, "UnknownLinks")
      .def(py::init<const Ids&, const Graph&>(), py::keep_alive<1, 3>());
  py::class_<Embedding, std::shared_ptr<Embedding>>(module, "Embedding")
      .def(py::init(&from_parts))
      .def_property_readonly("ids", [](const Embedding& self) { return python_ids(self.ids); })
      .def_property_readonly("bipartite",
                             [](const Embedding& self) { return !self.ids->sides.empty(); })
      .def_property_readonly("vectors", &shared_vectors)
      .def_property_readonly("options",
                             [](const Embedding& self) { return py::bytes(self.options); })
      .def_property_readonly("history", &history_of)
      .def_readonly("degrees", &Embedding::degrees)
      .def("most_similar", &similar_rows)
      .def("extend", &extended)
      .def("export", &export_file);
  module.def("load_embedding", &load_file);
  module.def("model_kind", &model_kind);
  module.def("lay_out", &map_of);
}

}  // namespace netemb::bindings
