// Work on every graph of a collection.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "netemb/base/matrix.hpp"
#include "netemb/base/memory.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/graph/collection.hpp"

namespace netemb::graphs {

// Calls work(graph, worker) for every graph, where each thread's worker comes from make(). Threads
// take `chunk` graphs at a time.
template <class Make, class Work>
void each_graph(const Collection& graphs, std::string_view stage, std::size_t chunk, int threads,
                Progress& progress, const Make& make, const Work& work) {
  progress.begin({stage, "graphs", graphs.size()});
  std::atomic<std::size_t> next = 0;
  const std::size_t chunks = (graphs.size() + chunk - 1) / chunk;
  run_team(static_cast<int>(std::clamp<std::size_t>(chunks, 1, threads)),
           [&](int /*thread*/, const std::atomic<bool>& failed) {
             auto worker = make();
             for (std::size_t task = next++; task < chunks; task = next++) {
               const std::size_t end = std::min(graphs.size(), (task + 1) * chunk);
               for (std::size_t graph = task * chunk; graph < end; ++graph) {
                 if (failed) return;
                 progress.update(graph);
                 work(graph, worker);
               }
             }
           });
}

// A chunk for work that is linear in a graph's size: enough to repay waking a thread.
inline std::size_t linear_chunk(const Collection& graphs) {
  constexpr std::size_t kNodesAndArcs = 1 << 15;
  return 1 + kNodesAndArcs * graphs.size() / (1 + graphs.num_nodes() + graphs.num_arcs());
}

// Zeros.
inline Matrix vectors_for(const Collection& graphs, std::size_t dim, std::string_view advice) {
  require_memory(
      static_cast<double>(graphs.size()) * Matrix::padded(dim) * sizeof(float),
      concat("embedding ", counted(graphs.size(), "graph"), " in ", dim, " numbers each"), advice);
  return {graphs.size(), dim};
}

}  // namespace netemb::graphs
