// The result of training: one vector per node, and how it was made.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/graph/ids.hpp"

namespace netemb {

struct EpochStats {
  double loss;       // mean per pair, without the penalty
  double mean_norm;  // of the input vectors
};

struct Embedding {
  std::shared_ptr<const Ids> ids;
  Matrix vectors;
  std::string options = "{}";  // a JSON object: the values used, chosen ones included
  std::vector<EpochStats> history;
};

}  // namespace netemb
