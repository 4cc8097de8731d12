// The module netemb._core.graphs: collections of graphs, and the models that embed them.
#include <pybind11/numpy.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "ids.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graph/node_sets.hpp"
#include "netemb/graphs/model.hpp"
#include "netemb/graphs/subgraphs.hpp"
#include "netemb/io/graph_model_file.hpp"
#include "netemb/io/read_collection.hpp"
#include "networkx.hpp"

namespace netemb::bindings {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Threads = std::optional<std::int64_t>;
using Coded = std::pair<Array<std::uint32_t>, std::shared_ptr<Ids>>;  // codes, and their names

template <class T>
std::span<const T> items(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

void check_below(std::span<const std::uint32_t> values, std::size_t bound) {
  if (!values.empty() && std::ranges::max(values) >= bound)
    throw InputError("a code is out of range");
}

// `edges` holds each edge's source and then its target.
Collection from_arrays(const std::shared_ptr<Ids>& ids, const Array<std::uint32_t>& owners,
                       const Array<NodeId>& edges, const std::optional<Coded>& node_labels,
                       const std::optional<Array<float>>& attributes, Threads threads) {
  const auto owner = items(owners);
  const auto ends = items(edges);
  check_node_count(owner.size());
  check_below(owner, ids->size());
  check_below(ends, owner.size());
  Collection graphs;
  graphs.ids = ids;
  if (node_labels) {
    const auto codes = items(node_labels->first);
    if (codes.size() != owner.size()) throw InputError("there must be one label per node");
    check_below(codes, node_labels->second->size());
    graphs.node_labels = {{codes.begin(), codes.end()}, node_labels->second};
  }
  if (attributes) {
    if (attributes->ndim() != 2 || attributes->shape(0) != owners.size())
      throw InputError("there must be one row of attributes per node");
    graphs.node_attributes.assign(attributes->data(), attributes->data() + attributes->size());
    graphs.num_attributes = attributes->shape(1);
  }
  run_released(py::none(), [&](Progress& progress) {
    EdgeList list;
    for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
      if (owner[ends[i]] != owner[ends[i + 1]]) throw InputError("an edge joins two graphs");
      list.add({ends[i], ends[i + 1]});
    }
    assemble_collection(graphs, owner, std::move(list), progress, thread_count(threads));
  });
  return graphs;
}

// column(i) gives the cells of a column, where an empty name is a missing value.
Collection from_table(Strings names, std::vector<Strings> head, const py::function& column,
                      const OptionTexts& texts, Threads threads, const py::object& listener) {
  const CollectionColumns chosen = choose_collection_columns(
      {std::move(names), std::move(head)}, parse_options<CollectionReadOptions>(texts));
  std::map<std::size_t, Coded> columns{{chosen.graph, column(chosen.graph).cast<Coded>()}};
  const std::size_t rows = columns[chosen.graph].first.size();
  for (const auto& index : {std::optional(chosen.source), std::optional(chosen.target),
                            chosen.label, chosen.source_label, chosen.target_label}) {
    if (index) columns[*index] = column(*index).cast<Coded>();
  }
  for (const auto& [index, cells] : columns) {
    if (items(cells.first).size() != rows) throw InputError("the columns differ in length");
    check_below(items(cells.first), cells.second->size());
  }
  return run_released(listener, [&](Progress& progress) {
    progress.begin({"reading", "rows", rows});
    CollectionBuilder builder(chosen);
    for (std::size_t row = 0; row < rows; ++row) {
      if (row % (1 << 16) == 0) progress.update(row);
      try {
        builder.add([&](std::size_t index, bool /*is_label*/) {
          const auto& [codes, values] = columns.at(index);
          const std::uint32_t code = codes.data()[row];
          return Cell{values->text(code), values->kinds[code]};
        });
      } catch (const InputError& error) {
        throw InputError("row ", row, ": ", error.what());
      }
    }
    return std::move(builder).build(progress, thread_count(threads));
  });
}

Collection from_path(const std::string& path, const OptionTexts& texts, Threads threads,
                     const py::object& listener) {
  const auto options = parse_options<CollectionReadOptions>(texts);
  return run_released(listener, [&](Progress& progress) {
    return read_collection(path, options, progress, thread_count(threads));
  });
}

template <auto Member>
py::array array_of(const py::object& graphs) {
  return shared_array(graphs.cast<const Collection&>().*Member, graphs);
}

template <auto Member>
py::object labels_of(const py::object& graphs) {
  const Labels& labels = graphs.cast<const Collection&>().*Member;
  if (!labels) return py::none();
  return py::make_tuple(shared_array(labels.codes, graphs), python_ids(labels.names));
}

void bind_collection(py::module_& module) {
  py::class_<Collection>(module, "Collection")
      .def(py::init(&from_arrays))
      .def("__len__", &Collection::size)
      .def_property_readonly("ids", [](const Collection& self) { return python_ids(self.ids); })
      .def_property_readonly("labels", &labels_of<&Collection::labels>)
      .def_property_readonly("node_labels", &labels_of<&Collection::node_labels>)
      .def_property_readonly("node_offsets", &array_of<&Collection::node_offsets>)
      .def_property_readonly("offsets", &array_of<&Collection::offsets>)
      .def_property_readonly("targets", &array_of<&Collection::targets>)
      .def_property_readonly("node_attributes", &array_of<&Collection::node_attributes>)
      .def_property_readonly("num_edges", &count_edges)
      .def_readonly("num_attributes", &Collection::num_attributes)
      .def("select",
           [](const Collection& self, const Array<std::uint64_t>& numbers) {
             return select_graphs(self, items(numbers));
           })
      .def("summary", &describe_collection);
  module.def("scan_networkx", &scan_networkx);
  module.def("read_path", &from_path);
  module.def("read_table", &from_table);
  module.def("files", [](const std::string& path) {
    py::list paths;
    for (const std::string& file : collection_files(path)) paths.append(py::bytes(file));
    return paths;
  });
  module.def("read_option_defaults", &option_defaults<CollectionReadOptions>);
}

void bind_model(py::module_& module) {
  using graphs::Model;
  py::class_<Model>(module, "Model")
      .def(py::init(
          [](const Collection& collection, const OptionTexts& texts, const py::object& listener) {
            const auto options = parse_options<graphs::Options>(texts);
            return run_released(listener, [&](Progress& progress) {
              return graphs::fit(collection, options, progress);
            });
          }))
      .def_property_readonly("options",
                             [](const Model& self) { return graphs::used_options(self.options); })
      .def("embed",
           [](const Model& self, const Collection& collection, Threads threads,
              const py::object& listener) {
             return run_released(listener, [&](Progress& progress) {
               return graphs::embed(self, collection, thread_count(threads), progress);
             });
           })
      .def("save",
           [](const Model& self, const std::string& path, const std::vector<std::string>& inputs) {
             run_released(py::none(), [&](Progress& progress) {
               check_output_path(path, inputs);
               graphs::save_model(self, path, progress);
             });
           });
  module.def("load", [](const std::string& path) {
    return run_released(py::none(),
                        [&](Progress& progress) { return graphs::load_model(path, progress); });
  });
  module.def("check_options", [](const OptionTexts& texts) {
    graphs::with_defaults(parse_options<graphs::Options>(texts));
  });
  module.def("takes", [](const std::string& method, const std::string& name) {
    return graphs::Options{.method = method}.takes(name);
  });
  module.def("option_defaults", &option_defaults<graphs::Options>);
  module.def("patterns", [](const OptionTexts& texts) {
    const AnonymousPatterns patterns(settled(parse_options<graphs::Options>(texts).walk_length));
    return Array<std::uint8_t>({patterns.size(), patterns.length()}, patterns.symbols().data());
  });
}

// The names of some sets, and for each member its set and its row.
using Members = std::tuple<std::shared_ptr<Ids>, Array<std::uint32_t>, Array<NodeId>>;

// Runs job(sets, progress) on sets of rows below `rows`.
template <class Job>
auto with_sets(const Members& members, std::size_t rows, const py::object& listener,
               const Job& job) {
  const auto owners = items(std::get<1>(members));
  const auto nodes = items(std::get<2>(members));
  if (owners.size() != nodes.size()) throw InputError("there must be one set per member");
  check_below(owners, std::get<0>(members)->size());
  check_below(nodes, rows);
  return run_released(listener, [&](Progress& progress) {
    return job(NodeSets(std::get<0>(members), owners, nodes), progress);
  });
}

void bind_subgraphs(py::module_& module) {
  module.def("embed_subgraphs", [](const Graph& graph, const Members& members,
                                   const OptionTexts& texts, const py::object& listener) {
    const auto options = parse_options<graphs::SubgraphOptions>(texts);
    return with_sets(members, graph.num_nodes(), listener,
                     [&](const NodeSets& sets, Progress& progress) {
                       return graphs::embed_subgraphs(graph, sets, options, progress);
                     });
  });
  module.def("pool_nodes", [](const Embedding& nodes, const Members& members, bool mean,
                              Threads threads, const py::object& listener) {
    return with_sets(
        members, nodes.vectors.rows(), listener, [&](const NodeSets& sets, Progress& progress) {
          Matrix pooled =
              graphs::pool_nodes(nodes.vectors, sets, mean, thread_count(threads), progress);
          return Embedding{sets.ids, std::move(pooled), "{}", {}};
        });
  });
  module.def("induced", [](const Graph& graph, const Members& members, Threads threads,
                           const py::object& listener) {
    return with_sets(members, graph.num_nodes(), listener,
                     [&](const NodeSets& sets, Progress& progress) {
                       return induced_subgraphs(graph, sets, thread_count(threads), progress);
                     });
  });
  module.def("check_subgraph_options", [](const OptionTexts& texts) {
    graphs::check_subgraph_options(parse_options<graphs::SubgraphOptions>(texts));
  });
}

}  // namespace

void bind_graphs(py::module_& module) {
  bind_collection(module);
  bind_model(module);
  bind_subgraphs(module);
}

}  // namespace netemb::bindings
