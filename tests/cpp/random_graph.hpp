// Small seeded graphs for tests.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "netemb/base/random.hpp"
#include "netemb/graph/builder.hpp"

namespace netemb::testing {

// Low-numbered nodes are hubs. Weights span three orders of magnitude. Self-loops occur.
inline Graph random_graph(std::size_t nodes, std::size_t edges, bool weighted, bool directed,
                          std::uint64_t seed) {
  Random random(seed);
  GraphBuilder builder;
  for (std::size_t edge = 0; edge < edges; ++edge) {
    const std::string source = std::to_string(edge % nodes);
    const std::string target = std::to_string(random.below(1 + random.below(nodes)));
    builder.add_edge(source, target,
                     weighted ? std::optional(std::pow(1000, random.uniform())) : std::nullopt);
  }
  BuildOptions options;
  options.directed = directed;
  return std::move(builder).build(options);
}

}  // namespace netemb::testing
