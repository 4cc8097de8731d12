// Weisfeiler-Lehman colours (Shervashidze et al., 2011), the vocabulary that graphs share. A node
// starts with its label's colour, and each round gives it one that stands for its own and the
// multiset of its neighbours'.
//
// A colour is a 64-bit hash of what it stands for, so any thread can colour any graph, seen or
// unseen, without a dictionary. Model files hold colours: changing the hash breaks them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/base/random.hpp"
#include "netemb/graph/collection.hpp"
#include "netemb/graph/id_index.hpp"

namespace netemb::graphs {

using Colour = std::uint64_t;

struct ColourCount {
  Colour colour;
  std::uint32_t nodes;
  std::uint32_t round;
};

// Colours one graph at a time. Keeps a reference to the collection; each thread needs a copy.
class Refiner {
 public:
  // Labels are told apart by their text, so the integer 7 is the label "7" of a file.
  Refiner(const Collection& graphs, std::size_t rounds, bool labelled)
      : graphs_(graphs), rounds_(rounds) {
    for (std::size_t i = 0; labelled && i < graphs.node_labels.names->size(); ++i) {
      Colour colour = kUnlabelled + 1;
      for (const char c : graphs.node_labels.names->text(i))
        colour = subseed(colour, static_cast<std::uint8_t>(c));
      label_colours_.push_back(colour);
    }
  }

  std::size_t rounds() const { return rounds_; }

  // Calls visit(round, colours of the graph's nodes) for the rounds 0 to `rounds`.
  template <class Visit>
  void refine(std::size_t graph, const Visit& visit) {
    const std::size_t first = graphs_.node_offsets[graph];
    const std::size_t count = graphs_.node_offsets[graph + 1] - first;
    colours_.assign(count, kUnlabelled);
    for (std::size_t i = 0; i < count && !label_colours_.empty(); ++i)
      colours_[i] = label_colours_[graphs_.node_labels.codes[first + i]];
    next_.resize(count);
    for (std::size_t round = 0;; ++round) {
      visit(round, std::span<const Colour>(colours_));
      if (round == rounds_) return;
      for (std::size_t i = 0; i < count; ++i) {
        Colour sum = mix(colours_[i] + kGoldenRatio);  // apart from the neighbours' terms
        for (const NodeId target : graphs_.neighbours(first + i)) sum += colours_[target - first];
        next_[i] = mix(sum);
      }
      colours_.swap(next_);
    }
  }

  // The graph's colours over all rounds, in an order that does not depend on that of its nodes.
  // Valid until the next call.
  std::span<const ColourCount> bag(std::size_t graph) {
    bag_.clear();
    refine(graph, [&](std::size_t round, std::span<const Colour> colours) {
      sorted_.assign(colours.begin(), colours.end());
      std::ranges::sort(sorted_);
      for (std::size_t i = 0; i < sorted_.size(); ++i) {
        if (i == 0 || sorted_[i] != sorted_[i - 1])
          bag_.push_back({sorted_[i], 0, static_cast<std::uint32_t>(round)});
        ++bag_.back().nodes;
      }
    });
    return bag_;
  }

 private:
  static constexpr Colour kUnlabelled = mix(1);

  const Collection& graphs_;
  std::size_t rounds_;
  std::vector<Colour> label_colours_;
  std::vector<Colour> colours_;
  std::vector<Colour> next_;
  std::vector<Colour> sorted_;
  std::vector<ColourCount> bag_;
};

// Numbers colours in order of first appearance.
class Vocabulary {
 public:
  Vocabulary() = default;

  explicit Vocabulary(const std::vector<Colour>& colours) {
    for (const Colour colour : colours) add(colour);
  }

  std::size_t size() const { return colours_.size(); }
  const std::vector<Colour>& colours() const { return colours_; }
  std::optional<NodeId> find(Colour colour) const { return index_.find(bytes(colour)); }

  NodeId add(Colour colour) {
    const NodeId row = index_.intern(bytes(colour));
    if (row == colours_.size()) colours_.push_back(colour);
    return row;
  }

 private:
  static std::string_view bytes(const Colour& colour) {
    return {reinterpret_cast<const char*>(&colour), sizeof colour};
  }

  IdIndex index_;
  std::vector<Colour> colours_;
};

// Up to `most` colours: those in the most graphs first, then those of the earliest round. With
// `shared`, a colour of round 2 or later must be in two graphs, since nothing general can be
// learned about the others.
inline Vocabulary commonest_colours(const Collection& graphs, Refiner refiner, std::size_t most,
                                    bool shared, Progress& progress) {
  struct Spread {
    Colour colour;
    std::uint32_t graphs;
    std::uint32_t round;
    std::size_t latest;  // the last graph that was counted
  };
  std::vector<Spread> spreads;
  Vocabulary seen;
  progress.begin({"counting colours", "graphs", graphs.size()});
  for (std::size_t graph = 0; graph < graphs.size(); ++graph) {
    refiner.refine(graph, [&](std::size_t round, std::span<const Colour> colours) {
      progress.update(graph);
      for (const Colour colour : colours) {
        const NodeId row = seen.add(colour);
        if (row == spreads.size()) {
          spreads.push_back({colour, 1, static_cast<std::uint32_t>(round), graph});
        }
        spreads[row].graphs += std::exchange(spreads[row].latest, graph) != graph ? 1 : 0;
      }
    });
  }
  std::erase_if(spreads, [&](const Spread& s) { return shared && s.graphs < 2 && s.round > 1; });
  const auto kept = spreads.begin() + std::min(most, spreads.size());
  std::ranges::partial_sort(spreads, kept, [](const Spread& a, const Spread& b) {
    return std::tie(b.graphs, a.round, a.colour) < std::tie(a.graphs, b.round, b.colour);
  });
  Vocabulary vocabulary;
  std::for_each(spreads.begin(), kept,
                [&](const Spread& spread) { vocabulary.add(spread.colour); });
  return vocabulary;
}

}  // namespace netemb::graphs
