// The nodes and edges of networkx graphs, read straight from their dictionaries.
#pragma once

#include <pybind11/numpy.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bindings.hpp"
#include "netemb/graph/id_index.hpp"

namespace netemb::bindings {

// Returns each node's graph, each edge's source and target, and each node's dictionary of
// attributes. Nodes are numbered through all the graphs.
inline py::tuple scan_networkx(const py::list& graphs) {
  std::vector<std::uint32_t> owners;
  std::vector<NodeId> ends;
  py::list attributes;
  std::vector<py::int_> numbers;
  const py::str adjacency_name("_adj");
  const py::str nodes_name("_node");
  const py::str directed_name("is_directed");
  std::uint32_t owner = 0;
  for (const py::handle graph : graphs) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    // These are the graph's own dictionaries, or copies if it is a view.
    const py::dict adjacency(graph.attr(adjacency_name));
    const py::dict nodes(graph.attr(nodes_name));
    const bool directed = graph.attr(directed_name)().cast<bool>();
    const std::size_t first = owners.size();
    if (first + nodes.size() > kMaxNodes) check_node_count(first + nodes.size());
    const py::dict places;
    for (const auto [node, data] : nodes) {
      const std::size_t place = owners.size() - first;
      if (place == numbers.size()) numbers.emplace_back(place);
      places[node] = numbers[place];
      attributes.append(data);
      owners.push_back(owner);
    }
    const auto row_of = [&](py::handle node) -> NodeId {
      PyObject* place = PyDict_GetItemWithError(places.ptr(), node.ptr());
      if (place != nullptr) return first + PyLong_AsSize_t(place);
      if (PyErr_Occurred() != nullptr) throw py::error_already_set();
      throw InputError("graph ", owner, " has an edge at a node that it does not list");
    };
    for (const auto [node, neighbours] : adjacency) {
      const NodeId source = row_of(node);
      for (const auto [neighbour, data] :
           py::dict(py::reinterpret_borrow<py::object>(neighbours))) {
        const NodeId target = row_of(neighbour);
        if (directed || source <= target) ends.insert(ends.end(), {source, target});
      }
    }
    ++owner;
  }
  const auto copy = [](const std::vector<std::uint32_t>& values) {
    return py::array_t<std::uint32_t>(std::ssize(values), values.data());
  };
  return py::make_tuple(copy(owners), copy(ends), attributes);
}

}  // namespace netemb::bindings
