// Graphs, and the two ways to make one: from a text file and from arrays of rows.
#include "netemb/graph/graph.hpp"

#include <pybind11/numpy.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bindings.hpp"
#include "ids.hpp"
#include "netemb/graph/assemble.hpp"
#include "netemb/graph/summary.hpp"
#include "netemb/io/read_graph.hpp"

namespace netemb::bindings {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

constexpr std::size_t kCheckEvery = 1 << 16;  // items between looks for Ctrl-C

// The graph, or the name of a format for Python to read.
std::variant<Graph, std::string> read_file(const std::string& path, const OptionTexts& texts,
                                           std::optional<std::int64_t> threads,
                                           const py::object& listener) {
  const auto options = parse_options<ReadOptions>(texts);
  try {
    return run_released(listener, [&](Progress& progress) {
      return read_graph(path, options, progress, thread_count(threads));
    });
  } catch (const ForeignFormat& foreign) {
    return foreign.format;
  }
}

// `rows` holds each edge's source and then its target; `directions` holds values of Direction.
Graph build_graph(const std::shared_ptr<Ids>& ids, const Array<NodeId>& rows,
                  const std::optional<Array<double>>& weights,
                  const std::optional<Array<std::uint8_t>>& directions, const Columns& columns,
                  const OptionTexts& texts, std::optional<std::int64_t> threads,
                  const py::object& listener) {
  const auto options = parse_options<ReadOptions>(texts);
  const py::ssize_t count = rows.size() / 2;
  if ((weights && weights->size() != count) || (directions && directions->size() != count)) {
    throw InputError("there must be one weight and one direction per edge");
  }
  return run_released(listener, [&](Progress& progress) {
    progress.begin({"reading", "edges", static_cast<std::uint64_t>(count)});
    EdgeList edges;
    for (py::ssize_t i = 0; i < count; ++i) {
      if (i % kCheckEvery == 0) progress.update(i);
      const Edge edge{rows.data()[2 * i], rows.data()[2 * i + 1]};
      if (edge.source >= ids->size() || edge.target >= ids->size()) {
        throw InputError("edge ", i, " joins a row that has no id");
      }
      try {
        edges.add(
            edge, weights ? std::optional(checked_weight(weights->data()[i])) : std::nullopt,
            directions ? static_cast<Direction>(directions->data()[i]) : Direction::kUnstated);
      } catch (const InputError& error) {
        throw InputError("edge ", i, " (", excerpt(ids->label(edge.source)), ", ",
                         excerpt(ids->label(edge.target)), "): ", error.what());
      }
    }
    refuse_shared_numbers(columns, *ids, edges);
    Graph graph = assemble(ids, std::move(edges), options, progress, thread_count(threads));
    graph.notes = columns.notes;
    return graph;
  });
}

// Numbers the values in order of first appearance. Returns each one's row and each row's value.
py::tuple factorize(const Array<std::int64_t>& values) {
  Array<NodeId> rows(values.size());
  NodeId* row = rows.mutable_data();
  const Ids distinct = run_released(py::none(), [&](Progress& progress) {
    const auto bytes = [&](py::ssize_t i) {
      return std::string_view(reinterpret_cast<const char*>(values.data() + i),
                              sizeof(std::int64_t));
    };
    constexpr py::ssize_t kAhead = 32;
    IdIndex index;
    for (py::ssize_t i = 0, count = values.size(); i < count; ++i) {
      if (i % kCheckEvery == 0) progress.update(i);
      if (i + kAhead < count) index.prefetch_slot(IdKey(bytes(i + kAhead)));
      row[i] = index.intern(bytes(i));
    }
    return std::move(index).release();
  });
  Array<std::int64_t> firsts(static_cast<py::ssize_t>(distinct.size()));
  std::memcpy(firsts.mutable_data(), distinct.bytes.data(), distinct.bytes.size());
  return py::make_tuple(rows, firsts);
}

// A read-only array over a member of the graph, which it keeps alive.
template <auto Member>
py::array view(const py::object& graph) {
  return shared_array(graph.cast<const Graph&>().*Member, graph);
}

}  // namespace

void bind_graph(py::module_& module) {
  bind_ids(module);
  py::class_<Graph, std::shared_ptr<Graph>>(module, "Graph")
      .def_property_readonly("ids", [](const Graph& graph) { return python_ids(graph.ids); })
      .def_property_readonly("num_nodes", &Graph::num_nodes)
      .def_property_readonly("weighted", &Graph::weighted)
      .def_property_readonly("offsets", &view<&Graph::offsets>)
      .def_property_readonly("targets", &view<&Graph::targets>)
      .def_property_readonly("weights", &view<&Graph::weights>)
      .def_readonly("num_edges", &Graph::num_edges)
      .def_readonly("directed", &Graph::directed)
      .def("summary", &summary);
  py::class_<Columns>(module, "Columns")
      .def(py::init())
      .def(py::init([](Strings names, std::vector<Strings> rows, const OptionTexts& texts) {
        return choose_columns({std::move(names), std::move(rows)},
                              parse_options<ReadOptions>(texts));
      }))
      .def_readonly("source", &Columns::source)
      .def_readonly("target", &Columns::target)
      .def_readonly("weight", &Columns::weight)
      .def_readonly("direction", &Columns::direction);
  module.def("parse_direction",
             [](std::string_view text) { return static_cast<int>(parse_direction(text)); });
  module.def("read_graph", &read_file);
  module.def("build_graph", &build_graph);
  module.def("factorize", &factorize);
  module.def("check_read_options",
             [](const OptionTexts& texts) { parse_options<ReadOptions>(texts); });
  module.def("read_option_defaults", &option_defaults<ReadOptions>);
  module.def("check_node_count", &check_node_count);
  module.attr("sample_rows") = kSampleRows;
}

}  // namespace netemb::bindings
