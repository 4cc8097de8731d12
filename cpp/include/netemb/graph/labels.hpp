// Labels or types of nodes, as pairs. A node may have several.
#pragma once

#include <vector>

#include "netemb/graph/ids.hpp"

namespace netemb {

struct NodeLabels {
  Ids nodes;  // each once
  Ids names;  // likewise
  std::vector<NodeId> node;
  std::vector<NodeId> name;
};

}  // namespace netemb
