// The result of training: one vector per node, and how it was made.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/graph/ids.hpp"

namespace netemb {

// Of the nodes whose degree is in a closed range.
struct GroupStats {
  double min_degree;
  double max_degree;
  double loss;  // NaN if none of them was an input
  double mean_norm;
};

struct EpochStats {
  double loss;       // mean per pair, without the penalty
  double mean_norm;  // of the input vectors
  std::vector<GroupStats> by_degree = {};
};

struct Embedding {
  std::shared_ptr<const Ids> ids;
  Matrix vectors;
  std::string options = "{}";  // a JSON object: the values used, chosen ones included
  std::vector<EpochStats> history;
  std::vector<std::uint32_t> degrees = {};  // whatever the direction; empty if they are not known
};

}  // namespace netemb
