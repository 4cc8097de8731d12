// The module netemb._core.nn: sparse matrices, samplers, feature files and model files.
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "netemb/io/feature_table.hpp"
#include "netemb/io/model_file.hpp"
#include "netemb/sampling/blocks.hpp"
#include "netemb/sampling/visits.hpp"
#include "netemb/sampling/walks.hpp"
#include "nn_arrays.hpp"
#include "nn_products.hpp"

namespace netemb::bindings {
namespace {

using arrays::Floats;
using Nodes = arrays::Of<NodeId>;

constexpr const char* kKind = "neural network";

SparseMatrix from_arrays(const arrays::Of<std::uint64_t>& offsets, const Nodes& columns,
                         const Floats& values, std::size_t width) {
  SparseMatrix matrix{arrays::vector(offsets), arrays::vector(columns), arrays::vector(values),
                      width};
  if (!matrix.is_consistent()) throw InputError("the parts of a sparse matrix do not agree");
  return matrix;
}

// A read-only array over a member of the matrix, which it keeps alive.
template <auto Member>
py::array part(const py::object& matrix) {
  return shared_array(matrix.cast<const SparseMatrix&>().*Member, matrix);
}

auto sample(const SparseMatrix& whole, const Nodes& rows, std::optional<std::size_t> most,
            bool loops, std::uint64_t seed, int threads) {
  Block block = run_released(py::none(), [&](Progress&) {
    return sample_block(whole, arrays::span(rows), {most, loops, seed}, threads);
  });
  return std::pair(std::move(block.matrix), arrays::copy(block.nodes));
}

SparseMatrix neighbourhoods(const Graph& graph, const Nodes& items, std::size_t walks,
                            std::size_t steps, std::size_t kept, std::uint64_t seed, int threads,
                            const py::object& listener) {
  return run_released(listener, [&](Progress& progress) {
    return most_visited(graph, arrays::span(items), {walks, steps, kept}, seed, threads, progress);
  });
}

// The nodes of walks [begin, end) of an epoch, and where each walk starts among them.
auto some_walks(const WalkSampler& sampler, std::uint64_t epoch, std::uint64_t begin,
                std::uint64_t end) {
  Sequences walks;
  sampler.sample(epoch, begin, std::min(end, sampler.size()), walks);
  return std::pair(arrays::copy(walks.nodes), arrays::copy(walks.offsets));
}

auto read_feature_file(const std::string& path, const py::object& listener) {
  FeatureTable table =
      run_released(listener, [&](Progress& progress) { return read_features(path, progress); });
  const Floats values({table.nodes.size(), table.width}, table.values.data());
  return std::pair(std::make_shared<Ids>(std::move(table.nodes)), values);
}

void write_model(const std::string& path, std::string options,
                 const std::map<std::string, Floats>& tensors,
                 const std::map<std::string, const SparseMatrix*>& matrices,
                 const std::map<std::string, std::shared_ptr<Ids>>& ids) {
  ModelWriter writer(kKind, std::move(options));
  for (const auto& [name, tensor] : tensors)
    writer.add(name, arrays::span(tensor), {tensor.shape(), tensor.shape() + tensor.ndim()});
  for (const auto& [name, matrix] : matrices) {
    writer.add(name + ".offsets", matrix->offsets);
    writer.add(name + ".columns", matrix->columns);
    writer.add(name + ".values", matrix->values);
  }
  for (const auto& [name, list] : ids) writer.add(name, *list);
  run_released(py::none(), [&](Progress& progress) { writer.write(path, progress); });
}

struct ModelFile : ModelReader {
  explicit ModelFile(const std::string& path) : ModelReader(path) { expect_kind(kKind); }

  Floats tensor(const std::string& name) const {
    return Floats(shape(name), values<float>(name).data());
  }

  SparseMatrix sparse(const std::string& name, std::size_t width) const {
    SparseMatrix matrix{values<std::uint64_t>(name + ".offsets"), values<NodeId>(name + ".columns"),
                        values<float>(name + ".values"), width};
    if (!matrix.is_consistent()) damaged("the parts of '", name, "' do not agree");
    return matrix;
  }
};

}  // namespace

void bind_nn(py::module_& module) {
  py::class_<Transposed>(module, "Transposed")
      .def("multiply", &products::multiply<Transposed>)
      .def_readonly("matrix", &Transposed::matrix);
  py::class_<SparseMatrix>(module, "Sparse")
      .def(py::init(&from_arrays))
      .def_property_readonly("height", &SparseMatrix::height)
      .def_readonly("width", &SparseMatrix::width)
      .def_property_readonly("entries", &SparseMatrix::entries)
      .def_property_readonly("offsets", &part<&SparseMatrix::offsets>)
      .def_property_readonly("columns", &part<&SparseMatrix::columns>)
      .def_property_readonly("values", &part<&SparseMatrix::values>)
      .def("take", [](const SparseMatrix& self,
                      const Nodes& rows) { return take_rows(self, arrays::span(rows)); })
      .def("transpose", &transpose)
      .def("sample", &sample)
      .def("multiply", &products::multiply<SparseMatrix>)
      .def("entry_dots", &products::entry_dots)
      .def("largest", &products::largest)
      .def("attention", &products::attention)
      .def("attention_gradient", &products::attention_gradient);
  module.def("gate", &products::gate);
  module.def("matmul", &products::matmul);

  module.def("most_visited", &neighbourhoods);
  py::class_<WalkSampler>(module, "Walker")
      .def(py::init([](const Graph& graph, std::uint16_t length, std::uint64_t seed, int threads) {
             if (length == 0) throw InputError("a walk has at least one node");
             return std::make_unique<WalkSampler>(graph, WalkShape{1, length, 1}, seed, threads);
           }),
           py::keep_alive<1, 2>())
      .def("walks", &some_walks);

  module.def("read_features", &read_feature_file);
  module.def("read_id_lines", [](const std::string& path) {
    return run_released(py::none(),
                        [&](Progress& progress) { return read_id_lines(path, progress); });
  });
  module.def("require_memory", &require_memory);
  module.def("available_threads", &available_threads);
  module.def("write_model", &write_model);
  py::class_<ModelFile>(module, "ModelFile")
      .def(py::init<const std::string&>())
      .def("options", [](const ModelFile& self) { return py::bytes(self.options()); })
      .def("has", [](const ModelFile& self, const std::string& name) { return self.has(name); })
      .def("tensor", &ModelFile::tensor)
      .def("sparse", &ModelFile::sparse)
      .def("ids", [](const ModelFile& self, const std::string& name) {
        return std::make_shared<Ids>(self.ids(name));
      });
}

}  // namespace netemb::bindings
