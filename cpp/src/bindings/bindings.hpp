// What the parts of the Python module share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "netemb/base/options.hpp"
#include "netemb/base/progress.hpp"

namespace netemb::bindings {

namespace py = pybind11;

void bind_graph(py::module_& module);
void bind_embedding(py::module_& module);
void bind_training(py::module_& module);
void bind_files(py::module_& module);
void bind_kg(py::module_& module);
void bind_graphs(py::module_& module);
void bind_nn(py::module_& module);

// A read-only array that keeps `owner` alive.
template <class T>
py::array shared_array(const std::vector<T>& values, const py::object& owner) {
  py::array array(static_cast<py::ssize_t>(values.size()), values.data(), owner);
  array.attr("setflags")(false);
  return array;
}

// Options cross as text, so that Python and the command line share one parser.
using OptionTexts = std::map<std::string, std::string>;

template <class Options>
Options parse_options(const OptionTexts& texts) {
  Options options;
  for (const auto& [name, text] : texts) {
    if (!set_option(options, name, text)) throw py::type_error("unknown option '" + name + "'");
  }
  return options;
}

// The name and the default of each option.
template <class Options>
std::vector<std::pair<std::string_view, std::string>> option_defaults() {
  std::vector<std::pair<std::string_view, std::string>> defaults;
  for (const auto& row : describe_options<Options>())
    defaults.emplace_back(row.spec.name, row.value);
  return defaults;
}

// Runs job(progress) without the GIL. Its progress raises pending signals, such as Ctrl-C, and
// goes to listener(stage, unit, done, total) unless that is None.
template <class Job>
auto run_released(const py::object& listener, const Job& job) {
  Progress progress([&listener](const Stage& stage, std::uint64_t done) {
    const py::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!listener.is_none()) listener(stage.name, stage.unit, done, stage.total);
  });
  const py::gil_scoped_release released;
  return job(progress);
}

}  // namespace netemb::bindings
