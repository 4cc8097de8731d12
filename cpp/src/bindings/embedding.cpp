// _core.Embedding: its vectors as a NumPy array, its files and its nearest neighbours.
#include "netemb/node/embedding.hpp"

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "ids.hpp"
#include "netemb/io/embedding_file.hpp"
#include "netemb/io/export.hpp"
#include "netemb/node/similar.hpp"

namespace netemb::bindings {
namespace {

using FloatArray = py::array_t<float, py::array::c_style | py::array::forcecast>;
using History = std::vector<std::pair<double, double>>;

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
                     const History& history) {
  if (vectors.ndim() != 2 || std::cmp_not_equal(vectors.shape(0), ids->size()) ||
      vectors.size() == 0) {
    throw InputError("vectors must be a non-empty matrix with one row for each of the ",
                     ids->size(), " ids, not of shape ",
                     py::str(vectors.attr("shape")).cast<std::string>());
  }
  Embedding embedding{
      std::move(ids), Matrix(vectors.shape(0), vectors.shape(1)), std::move(options), {}};
  for (py::ssize_t i = 0; i < vectors.shape(0); ++i) {
    std::copy_n(vectors.data(i), vectors.shape(1), embedding.vectors.row(i));
  }
  for (const auto& [loss, mean_norm] : history) embedding.history.push_back({loss, mean_norm});
  return embedding;
}

History history_of(const Embedding& embedding) {
  History history;
  for (const EpochStats& epoch : embedding.history)
    history.emplace_back(epoch.loss, epoch.mean_norm);
  return history;
}

// Two arrays with a row per query: the neighbours' rows and their scores.
py::tuple similar_rows(const Embedding& embedding, const std::vector<NodeId>& rows, std::size_t k,
                       std::optional<std::int64_t> threads, const py::object& listener) {
  const auto answers = run_released(listener, [&](Progress& progress) {
    return most_similar(embedding.vectors, rows, k, thread_count(threads), progress);
  });
  const std::size_t width = answers.empty() ? 0 : answers.front().size();
  py::array_t<NodeId> found({rows.size(), width});
  py::array_t<float> scores({rows.size(), width});
  NodeId* next_row = found.mutable_data();
  float* next_score = scores.mutable_data();
  for (const auto& answer : answers) {
    for (const Neighbour neighbour : answer) {
      *next_row++ = neighbour.row;
      *next_score++ = neighbour.score;
    }
  }
  return py::make_tuple(found, scores);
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
  py::class_<Embedding, std::shared_ptr<Embedding>>(module, "Embedding")
      .def(py::init(&from_parts))
      .def_property_readonly("ids", [](const Embedding& self) { return python_ids(self.ids); })
      .def_property_readonly("bipartite",
                             [](const Embedding& self) { return !self.ids->sides.empty(); })
      .def_property_readonly("vectors", &shared_vectors)
      .def_property_readonly("options",
                             [](const Embedding& self) { return py::bytes(self.options); })
      .def_property_readonly("history", &history_of)
      .def("most_similar", &similar_rows)
      .def("export", &export_file);
  module.def("load_embedding", &load_file);
}

}  // namespace netemb::bindings
