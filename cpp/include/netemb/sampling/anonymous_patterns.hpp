// The patterns of anonymous walks (Ivanov and Burnaev, 2018). A walk's nodes are numbered in order
// of first visit, so a b a c has the pattern 0 1 0 2. No step stays where it is, so walks of 2, 3,
// 4, 5, ... nodes have 1, 2, 5, 15, ... patterns: the Bell numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace netemb {

// A tree of prefixes. Those of one length are numbered from 0 in dictionary order.
class AnonymousPatterns {
 public:
  static constexpr std::size_t kLongest = 10;

  // `length` counts nodes, and is from 2 to kLongest.
  explicit AnonymousPatterns(std::size_t length) : symbols_{0} {
    for (std::size_t known = 1; known < length; ++known) {
      std::vector<std::uint8_t> longer;
      std::vector<std::uint32_t>& first = first_children_.emplace_back();
      for (auto prefix = symbols_.begin(); prefix != symbols_.end(); prefix += known) {
        first.push_back(longer.size() / (known + 1));
        const int fresh = *std::max_element(prefix, prefix + known) + 1;
        for (int symbol = 0; symbol <= fresh; ++symbol) {
          if (symbol == prefix[known - 1]) continue;
          longer.insert(longer.end(), prefix, prefix + known);
          longer.push_back(symbol);
        }
      }
      symbols_ = std::move(longer);
    }
    for (auto pattern = symbols_.begin(); pattern != symbols_.end(); pattern += length) {
      std::uint32_t key = 0;
      for (std::size_t i = 1; i < length; ++i) key = key * i + rank(pattern[i], pattern[i - 1]);
      keys_.push_back(key);
    }
  }

  std::size_t length() const { return first_children_.size() + 1; }
  std::size_t size() const { return symbols_.size() / length(); }

  // The patterns, end to end.
  const std::vector<std::uint8_t>& symbols() const { return symbols_; }

  // For each prefix of `known` symbols, the number of its first extension.
  const std::uint32_t* first_children(std::size_t known) const {
    return first_children_[known - 1].data();
  }

  // The place of an extension among those of its prefix, which ends in `last`.
  template <class Symbol>
  static Symbol rank(Symbol symbol, Symbol last) {
    return symbol - (symbol > last ? 1 : 0);
  }

  // Each pattern's ranks as the digits of one number, where the i-th has the base i. Unlike the
  // pattern's number, it takes no table to compute. The keys rise.
  const std::vector<std::uint32_t>& keys() const { return keys_; }

  // With this many walks, the chance that their distribution is further than `error` from the true
  // one, in L1, is under 1 - `confidence` (Weissman et al., 2003, as the paper uses it).
  double walks_for(double error, double confidence) const {
    return std::ceil(2 * (size() * std::numbers::ln2 - std::log1p(-confidence)) / (error * error));
  }

 private:
  std::vector<std::uint8_t> symbols_;
  std::vector<std::vector<std::uint32_t>> first_children_;
  std::vector<std::uint32_t> keys_;
};

}  // namespace netemb
