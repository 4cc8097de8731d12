// Training and walks.
#include <pybind11/numpy.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "ids.hpp"
#include "netemb/io/read_options.hpp"
#include "netemb/io/walk_file.hpp"
#include "netemb/train.hpp"

namespace netemb::bindings {
namespace {

// The walks of one seed, made again whenever they are asked for.
class Walks {
 public:
  Walks(std::shared_ptr<Graph> graph, const OptionTexts& texts, const NodeLabels* types)
      : graph_(std::move(graph)),
        options_(parse_options<WalkOptions>(texts)),
        shape_(walk_shape(options_)),
        threads_(thread_count(options_.threads)),
        sampler_(run_released(py::none(), [&](Progress& progress) {
          return make_walks(*graph_, load_metapaths(*graph_, options_, types, progress), shape_,
                            options_.seed.value_or(fresh_seed()), threads_);
        })) {}

  std::uint64_t size() const { return sampler_->size(); }

  // Some of the walks from number `begin` on, as lists of the objects in `ids`.
  py::list lists(std::uint64_t begin, const py::list& ids) const {
    Sequences walks;
    sampler_->sample(0, begin, std::min(size(), begin + chunk()), walks);
    py::list result(walks.size());
    for (std::size_t i = 0; i < walks.size(); ++i) {
      py::list walk(walks[i].size());
      for (std::size_t at = 0; at < walks[i].size(); ++at) walk[at] = ids[walks[i][at]];
      result[i] = walk;
    }
    return result;
  }

  void save(const std::string& path, const std::vector<std::string>& inputs,
            const py::object& listener) const {
    check_output_path(path, inputs);
    run_released(listener, [&](Progress& progress) {
      write_walks(*sampler_, shape_.walk_length, *graph_->ids, path, threads_, progress);
    });
  }

  Corpus corpus(const py::object& listener) const {
    return run_released(listener, [&](Progress& progress) {
      Corpus corpus;
      Sequences walks;
      progress.begin({"walking", "walks", size()});
      for (std::uint64_t begin = 0; begin < size(); begin += chunk()) {
        sampler_->sample(0, begin, std::min(size(), begin + chunk()), walks);
        for (std::size_t i = 0; i < walks.size(); ++i) corpus.add(walks[i]);
        progress.update(begin);
      }
      corpus.finish(graph_->ids);
      return corpus;
    });
  }

 private:
  std::uint64_t chunk() const { return 8192 / shape_.walk_length + 1; }

  std::shared_ptr<Graph> graph_;
  WalkOptions options_;
  WalkShape shape_;
  int threads_;
  std::unique_ptr<Sampler> sampler_;
};

// `encode` turns the list of distinct objects into Ids.
Corpus collect_sequences(const py::iterable& sequences, const py::function& encode) {
  Corpus corpus;
  py::dict rows;
  std::vector<NodeId> walk;
  for (const py::handle sequence : sequences) {
    walk.clear();
    for (const py::handle node : sequence) {
      if (PyObject* row = PyDict_GetItemWithError(rows.ptr(), node.ptr())) {
        walk.push_back(PyLong_AsSize_t(row));
      } else if (PyErr_Occurred() != nullptr) {
        throw py::error_already_set();
      } else {
        walk.push_back(rows.size());
        rows[node] = walk.back();
      }
    }
    corpus.add(walk);
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  corpus.finish(encode(py::list(rows)).cast<std::shared_ptr<Ids>>());
  return corpus;
}

template <class Source>
Embedding train_on(const Source& source, const OptionTexts& texts, const Embedding* start,
                   const Ids* frozen, const NodeLabels* types, const py::object& listener) {
  const auto options = parse_options<TrainOptions>(texts);
  return run_released(listener, [&](Progress& progress) {
    return train(source, options, progress, {start, frozen, types});
  });
}

}  // namespace

void bind_training(py::module_& module) {
  py::class_<Corpus>(module, "Corpus")
      .def(py::init(&collect_sequences))
      .def_property_readonly("ids", [](const Corpus& corpus) { return python_ids(corpus.ids()); })
      .def("summary", [](const Corpus& corpus) { return summary(corpus); });
  py::class_<NodeLabels>(module, "NodeLabels")
      .def(py::init<Ids, Ids, std::vector<NodeId>, std::vector<NodeId>>());
  py::class_<Walks>(module, "Walks")
      .def(py::init<std::shared_ptr<Graph>, const OptionTexts&, const NodeLabels*>())
      .def("__len__", &Walks::size)
      .def("lists", &Walks::lists)
      .def("save", &Walks::save)
      .def("corpus", &Walks::corpus);
  module.def("read_walks",
             [](const std::string& path, const OptionTexts& texts, const py::object& listener) {
               const auto options = parse_options<ReadOptions>(texts);
               return run_released(listener, [&](Progress& progress) {
                 return read_walks(path, options, progress);
               });
             });
  module.def("train", &train_on<Graph>);
  module.def("train", &train_on<Corpus>);
  module.def("describe_training", &describe_training);
  module.def("check_training", [](const OptionTexts& texts, const OptionTexts& reading,
                                  bool supplied_walks, const std::vector<std::string>& inputs) {
    const auto options = parse_options<TrainOptions>(texts);
    check_train_options(options, supplied_walks);
    if (supplied_walks) check_walk_reading(parse_options<ReadOptions>(reading));
    if (!options.checkpoint.empty()) check_output_path(options.checkpoint, inputs);
  });
  module.def("check_walk_options", [](const OptionTexts& texts) {
    check_walk_options(parse_options<WalkOptions>(texts));
  });
  module.def("train_option_defaults", &option_defaults<TrainOptions>);
  module.def("walk_option_defaults", &option_defaults<WalkOptions>);
  module.def("simd_level", [] { return kernels::active().level; });
}

}  // namespace netemb::bindings
