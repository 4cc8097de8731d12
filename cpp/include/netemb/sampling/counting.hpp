// Frequencies for samplers of walks, counted over the walks of the first epoch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

// The counts are whole numbers, so their sums do not depend on how threads share the walks.
inline Frequencies count_walks(const Sampler& sampler, std::size_t nodes, std::size_t walk_length,
                               int threads, Progress& progress) {
  struct Count {
    std::uint64_t visits;
    std::uint64_t scaled_pairs;
  };
  struct Counter {
    std::vector<Count> counts;
    Sequences walks;
    std::vector<std::int64_t> pairs;  // by position, for a walk of this length
  };
  constexpr int kMaxCounters = 8;  // each takes 16 bytes a node
  constexpr std::size_t kChunkPositions = 8192;

  const Window window = sampler.window();
  std::vector<Counter> counters(std::min(threads, kMaxCounters));
  progress.begin({"counting", "walks", sampler.size()});
  parallel_chunks(
      static_cast<int>(counters.size()), sampler.size(), kChunkPositions / walk_length + 1,
      [&](std::size_t begin, std::size_t end, int thread) {
        Counter counter = std::move(counters[thread]);  // off the cache lines of other threads
        counter.counts.resize(nodes);
        sampler.sample(0, begin, end, counter.walks);
        for (std::size_t i = 0; i < counter.walks.size(); ++i) {
          const auto walk = counter.walks[i];
          const auto length = std::ssize(walk);
          if (std::ssize(counter.pairs) != length) {
            counter.pairs.resize(length);
            for (std::int64_t at = 0; at < length; ++at)
              counter.pairs[at] = window.scaled_pairs(at, 0, length);
          }
          for (std::int64_t at = 0; at < length; ++at) {
            counter.counts[walk[at]].visits += length > 1 ? 1 : 0;
            counter.counts[walk[at]].scaled_pairs += counter.pairs[at];
          }
        }
        counters[thread] = std::move(counter);
        progress.update(end);
      });

  Frequencies frequencies{std::vector<double>(nodes), std::vector<double>(),
                          std::vector<double>(nodes)};
  for (std::size_t node = 0; node < nodes; ++node) {
    Count sum{};
    for (const Counter& counter : counters) {
      if (counter.counts.empty()) continue;
      sum.visits += counter.counts[node].visits;
      sum.scaled_pairs += counter.counts[node].scaled_pairs;
    }
    frequencies.input[node] = static_cast<double>(sum.scaled_pairs) / window.size();
    frequencies.noise[node] = sum.visits;
    frequencies.positions += sum.visits;
  }
  frequencies.output = frequencies.input;  // the window is symmetric
  return frequencies;
}

}  // namespace netemb
