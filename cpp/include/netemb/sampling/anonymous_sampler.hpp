// Samples anonymous walks, a few hundred side by side, so that all but one load per step is
// vectorised. The lanes are 16 bits wide wherever the graph allows it.
//
// Every graph draws the same random numbers. So they are made once, and a graph's sample does not
// depend on what other graphs there are.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/base/random.hpp"
#include "netemb/graph/graph.hpp"
#include "netemb/sampling/anonymous_patterns.hpp"

namespace netemb {

// One thread's worker. Keeps a reference to the patterns.
class AnonymousSampler {
 public:
  // Draws at least `walks` walks from each graph.
  AnonymousSampler(const AnonymousPatterns& patterns, std::uint64_t walks, std::uint64_t seed)
      : patterns_(patterns), batches_((walks + kLanes - 1) / kLanes), seed_(seed) {}

  // `graph` has no self-loops. `starts` are its nodes that have a neighbour, and there is one.
  void sample(const Adjacency& graph, std::span<const NodeId> starts, std::span<float> shares) {
    const std::vector<std::uint32_t>& keys = patterns_.keys();
    const std::uint64_t hops = graph.num_arcs() + starts.size();
    if (hops > std::numeric_limits<std::uint32_t>::max())
      throw InputError("anonymous walks are limited to graphs of 1,400,000,000 edges");
    tallies_.assign(keys.back() + 1, 0);
    if (std::max<std::uint64_t>(hops, keys.back()) <= std::numeric_limits<std::uint16_t>::max()) {
      draw<std::uint16_t>(graph, starts);
    } else {
      draw<std::uint32_t>(graph, starts);
    }
    for (std::size_t i = 0; i < shares.size(); ++i)
      shares[i] = tallies_[keys[i]] / static_cast<double>(batches_ * kLanes);
  }

 private:
  static constexpr std::size_t kLanes = 256;
  static constexpr std::uint64_t kKeptBatches = 512;  // whose random numbers are held at once

  // A node, as its range in the table of hops. `first` also tells it from the other nodes.
  template <class Lane>
  struct alignas(2 * sizeof(Lane)) Hop {
    Lane first;
    Lane degree;
  };

  // A fraction of 32 bits for each lane.
  struct Fractions {
    std::array<std::uint16_t, kLanes> high;
    std::array<std::uint16_t, kLanes> low;
  };

  // The whole part of the fraction times `count`, without leaving the width of a lane.
  static std::uint16_t pick(std::uint16_t high, std::uint16_t low, std::uint16_t count) {
    const auto upper = [&](std::uint32_t half) { return std::uint16_t((half * count) >> 16); };
    const auto middle = static_cast<std::uint16_t>(std::uint32_t{high} * count);
    return upper(high) + (static_cast<std::uint16_t>(middle + upper(low)) < middle ? 1 : 0);
  }

  static std::uint32_t pick(std::uint16_t high, std::uint16_t low, std::uint32_t count) {
    return (std::uint64_t{std::uint32_t{high} << 16 | low} * count) >> 32;
  }

  // One for each node of a walk.
  const Fractions* fractions_of(std::uint64_t batch) {
    const std::uint64_t first = batch / kKeptBatches * kKeptBatches;
    if (fractions_.empty() || first != first_kept_) {
      first_kept_ = first;
      fractions_.resize(std::min(kKeptBatches, batches_ - first) * patterns_.length());
      Random random(subseed(seed_, Stream::kWalk, first));
      for (Fractions& fractions : fractions_) {
        for (std::size_t i = 0; i < kLanes; i += 2) {
          const std::uint64_t bits = random.bits();
          fractions.high[i] = bits;
          fractions.high[i + 1] = bits >> 16;
          fractions.low[i] = bits >> 32;
          fractions.low[i + 1] = bits >> 48;
        }
      }
    }
    return &fractions_[(batch - first) * patterns_.length()];
  }

  template <class Lane>
  void draw(const Adjacency& graph, std::span<const NodeId> starts) {
    // Where each arc leads, and then the arcs of a root that leads to every start.
    std::vector<Hop<Lane>> hops;
    hops.reserve(graph.num_arcs() + starts.size());
    for (const auto nodes : {std::span(graph.targets), starts}) {
      for (const NodeId node : nodes)
        hops.push_back({Lane(graph.offsets[node]), Lane(graph.degree(node))});
    }
    const Hop<Lane> root{Lane(graph.num_arcs()), Lane(starts.size())};

    std::array<std::array<Lane, kLanes>, AnonymousPatterns::kLongest> nodes;
    std::array<Hop<Lane>, kLanes> here;
    std::array<Lane, kLanes> arcs;
    for (std::uint64_t batch = 0; batch < batches_; ++batch) {
      const Fractions* fractions = fractions_of(batch);
      for (std::size_t i = 0; i < kLanes; ++i)
        arcs[i] = root.first + pick(fractions->high[i], fractions->low[i], root.degree);
      for (std::size_t place = 0;; ++place) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kLanes; ++i) here[i] = hops[arcs[i]];
        if (place + 1 == patterns_.length()) break;
        ++fractions;
        for (std::size_t i = 0; i < kLanes; ++i) {
          nodes[place][i] = here[i].first;
          arcs[i] = here[i].first + pick(fractions->high[i], fractions->low[i], here[i].degree);
        }
      }
      for (std::size_t i = 0; i < kLanes; ++i) nodes[patterns_.length() - 1][i] = here[i].first;
      tally(nodes);
    }
  }

  // nodes[place][lane]
  template <class Lane>
  void tally(const std::array<std::array<Lane, kLanes>, AnonymousPatterns::kLongest>& nodes) {
    constexpr std::size_t kGroup = 64 / sizeof(Lane);  // lanes whose state fits in registers
    using Symbol = std::make_signed_t<Lane>;
    using Symbols = std::array<Symbol, kGroup>;
    std::array<Symbols, AnonymousPatterns::kLongest> symbols;
    symbols[0].fill(0);
    symbols[1].fill(1);
    std::array<Lane, kLanes> keys{};
    for (std::size_t at = 0; at < kLanes; at += kGroup) {
      Symbols distinct;
      distinct.fill(2);
      for (std::size_t place = 2; place < patterns_.length(); ++place) {
        Symbols found = distinct;
        for (std::size_t before = 0; before + 1 < place; ++before) {
#pragma omp simd
          for (std::size_t i = 0; i < kGroup; ++i) {
            const Symbol same = -Symbol{nodes[before][at + i] == nodes[place][at + i]};
            found[i] ^= (found[i] ^ symbols[before][i]) & same;
          }
        }
#pragma omp simd
        for (std::size_t i = 0; i < kGroup; ++i) {
          distinct[i] += found[i] == distinct[i] ? 1 : 0;
          keys[at + i] =
              keys[at + i] * Lane(place) + AnonymousPatterns::rank(found[i], symbols[place - 1][i]);
        }
        symbols[place] = found;
      }
    }
#pragma GCC unroll 8
    for (const Lane key : keys) ++tallies_[key];
  }

  const AnonymousPatterns& patterns_;
  std::uint64_t batches_;
  std::uint64_t seed_;
  std::vector<Fractions> fractions_;
  std::uint64_t first_kept_ = 0;
  std::vector<std::uint32_t> tallies_;  // by key
};

}  // namespace netemb
