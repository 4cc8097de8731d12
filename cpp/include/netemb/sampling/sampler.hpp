// What the trainer learns from. A sampler numbers the items of an epoch and makes any range of them
// on demand, from any thread, the same each time. Nothing holds an epoch whole.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "netemb/base/progress.hpp"
#include "netemb/graph/ids.hpp"

namespace netemb {

struct Sequences {
  std::vector<NodeId> nodes;
  std::vector<std::size_t> offsets{0};

  std::size_t size() const { return offsets.size() - 1; }
  void end_sequence() { offsets.push_back(nodes.size()); }

  void clear() {
    nodes.clear();
    offsets.resize(1);
  }

  std::span<const NodeId> operator[](std::size_t i) const {
    return {nodes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
};

// A position pairs with those within a radius drawn from 1..size. These are the expected counts.
class Window {
 public:
  explicit Window(std::int64_t size) : size_(size) {}

  std::int64_t size() const { return size_; }

  // The chance that the radius reaches `distance`, which is in 1..size.
  float weight(std::int64_t distance) const {
    return static_cast<float>(size_ + 1 - distance) / static_cast<float>(size_);
  }

  // The pairs between `position` and the others of [begin, end), times size(): a whole number.
  std::int64_t scaled_pairs(std::int64_t position, std::int64_t begin, std::int64_t end) const {
    return reach(position - begin) - reach(position - end) + reach(end - 1 - position) -
           reach(begin - 1 - position);
  }

 private:
  std::int64_t reach(std::int64_t distance) const {
    const std::int64_t d = std::clamp<std::int64_t>(distance, 0, size_);
    return d * (2 * size_ + 1 - d) / 2;
  }

  std::int64_t size_;
};

// Per node, in one epoch.
struct Frequencies {
  std::vector<double> input;   // pairs with the node as input
  std::vector<double> output;  // pairs with the node as output
  std::vector<double> noise;   // what the noise distribution raises to the power 0.75
  double positions =
      0;  // inputs, counting once a place in a walk, or a run of edges from one source
};

class Sampler {
 public:
  virtual ~Sampler() = default;

  // Items per epoch.
  virtual std::uint64_t size() const = 0;

  // Of size 0 if each item is one pair, (input, output), and not a walk.
  virtual Window window() const = 0;

  // Replaces `out` with items [begin, end) of `epoch`.
  virtual void sample(std::uint64_t epoch, std::uint64_t begin, std::uint64_t end,
                      Sequences& out) const = 0;

  virtual Frequencies frequencies(int threads, Progress& progress) const = 0;
};

}  // namespace netemb
