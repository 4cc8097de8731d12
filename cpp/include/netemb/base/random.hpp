// Random numbers addressed by position. Every walk, tile and row has a stream of its own, named by
// the seed and its index, so no result depends on which thread drew it or on what was drawn before.
#pragma once

#include <bit>
#include <cstdint>
#include <random>

namespace netemb {

// SplitMix64's finaliser (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

inline constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

// The seed of the stream named by `path` under `seed`.
template <class... Indices>
constexpr std::uint64_t subseed(std::uint64_t seed, Indices... path) {
  ((seed = mix(mix(seed + kGoldenRatio) + static_cast<std::uint64_t>(path))), ...);
  return seed;
}

// First elements of such paths, which keep the uses of one seed apart.
enum class Stream : std::uint8_t { kOrder, kWalk, kEdge, kNoise, kStart, kSpectral, kSecondHalf };

inline std::int64_t fresh_seed() { return std::random_device()() >> 1; }

class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t bits() { return mix(state_ += kGoldenRatio); }

  // Uniform on [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * bound) >> 64);
  }

  // Uniform on [0, 1).
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53;
  }

 private:
  std::uint64_t state_;
};

// Element `index` of a pseudo-random permutation of [0, size), in constant memory: a bijection on
// the next power of two, applied until it lands inside.
inline std::uint64_t shuffled(std::uint64_t index, std::uint64_t size, std::uint64_t seed) {
  const std::uint64_t mask = std::bit_ceil(size) - 1;
  const int shift = std::popcount(mask) / 2 + 1;
  do {
    for (const int turn : {0, 21, 42}) {
      index = ((index + std::rotr(seed, turn)) * kGoldenRatio) & mask;
      index ^= index >> shift;
    }
  } while (index >= size);
  return index;
}

}  // namespace netemb
