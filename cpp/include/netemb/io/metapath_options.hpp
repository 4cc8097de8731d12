// The options `metapath` and `node_types`, turned into Metapaths.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "netemb/io/fields.hpp"
#include "netemb/io/label_file.hpp"
#include "netemb/node/options.hpp"
#include "netemb/sampling/metapath.hpp"

namespace netemb {

// Null if the options have no metapath. `types` takes the place of the file that they name.
inline std::shared_ptr<const Metapaths> load_metapaths(const Graph& graph,
                                                       const WalkOptions& options,
                                                       const NodeLabels* types,
                                                       Progress& progress) {
  if (options.metapath.empty()) return nullptr;
  std::vector<Strings> paths;
  FieldSplitter each_path(';', false);
  FieldSplitter each_type(options.metapath.find(',') != std::string::npos ? ',' : ' ');
  each_path.split(options.metapath);
  for (const std::string_view path : each_path.fields()) {
    each_type.split(path);
    paths.emplace_back(each_type.fields().begin(), each_type.fields().end());
  }
  if (paths.empty()) paths.emplace_back();  // for Metapaths to refuse
  if (types != nullptr) return std::make_shared<Metapaths>(graph, *types, paths);
  return std::make_shared<Metapaths>(graph, read_labels(options.node_types, {}, progress), paths);
}

}  // namespace netemb
