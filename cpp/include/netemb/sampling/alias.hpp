// Walker's alias method: draws from a fixed discrete distribution in constant time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "netemb/base/random.hpp"

namespace netemb {

struct AliasCell {
  std::uint32_t keep;  // the chance, out of 2^32, of this cell's own index
  std::uint32_t alias;
};

// Fills `cells` from `weights`, which it uses up. Their sum must be positive. An index of weight
// zero is never drawn.
inline void build_alias(std::span<double> weights, std::span<AliasCell> cells,
                        std::vector<std::uint32_t>& scratch) {
  const std::size_t size = weights.size();
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / size;
  const auto heaviest = static_cast<std::uint32_t>(
      std::max_element(weights.begin(), weights.end()) - weights.begin());
  // Two stacks in one array: indices under the mean grow from the front, the others from the back.
  scratch.resize(size);
  std::size_t under = 0;
  std::size_t over = size;
  for (std::uint32_t i = 0; i < size; ++i) {
    cells[i] = {0, weights[i] > 0 ? i : heaviest};  // stands if rounding leaves i unpaired
    weights[i] /= mean;
    scratch[weights[i] < 1 ? under++ : --over] = i;
  }
  while (under > 0 && over < size) {
    const std::uint32_t light = scratch[--under];
    const std::uint32_t heavy = scratch[over];
    cells[light] = {static_cast<std::uint32_t>(weights[light] * 0x1p32), heavy};
    weights[heavy] -= 1 - weights[light];
    if (weights[heavy] < 1) {
      ++over;
      scratch[under++] = heavy;
    }
  }
}

inline std::uint32_t draw_alias(std::span<const AliasCell> cells, Random& random) {
  // The whole part of bits * size picks the cell, and the fraction tosses its coin.
  const __uint128_t product = static_cast<__uint128_t>(random.bits()) * cells.size();
  const auto index = static_cast<std::uint32_t>(product >> 64);
  const AliasCell cell = cells[index];
  const std::uint32_t own = -std::uint32_t{static_cast<std::uint32_t>(product >> 32) < cell.keep};
  return (index & own) | (cell.alias & ~own);
}

class AliasTable {
 public:
  AliasTable() = default;
  explicit AliasTable(std::vector<double> weights) : cells_(weights.size()) {
    std::vector<std::uint32_t> scratch;
    build_alias(weights, cells_, scratch);
  }

  std::uint32_t draw(Random& random) const { return draw_alias(cells_, random); }

 private:
  std::vector<AliasCell> cells_;
};

}  // namespace netemb
