// Cuts sequences into tiles: the pairs of a few dozen positions, as a small matrix of counts
// between their distinct nodes. A node that a walk visits often is then loaded and updated once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

// The distinct nodes of a tile in order of appearance, each with the pairs it takes part in. The
// lookup is a cache without probing: a node that falls out of it gets a second slot, which is
// only slower.
class Slots {
 public:
  void clear(std::size_t most) {
    size_ = 0;
    nodes_.resize(most + 1);
    pairs_.assign(most + 1, 0);
  }

  std::uint16_t add(NodeId node) {
    std::uint16_t& cached = cache_[(node * kGoldenRatio) >> (64 - kCacheBits)];
    nodes_[size_] = node;
    const std::uint32_t guess = std::min<std::uint32_t>(cached, size_);
    const std::uint32_t wrong = -std::uint32_t{nodes_[guess] != node};
    const std::uint32_t slot = (guess & ~wrong) | (size_ & wrong);
    size_ += slot == size_ ? 1 : 0;
    cached = slot;
    return slot;
  }

  std::size_t size() const { return size_; }
  NodeId node(std::size_t slot) const { return nodes_[slot]; }
  float& pairs(std::size_t slot) { return pairs_[slot]; }

 private:
  static constexpr int kCacheBits = 12;

  std::array<std::uint16_t, 1 << kCacheBits> cache_{};
  std::vector<NodeId> nodes_;
  std::vector<float> pairs_;
  std::uint32_t size_ = 0;
};

// Part of a sequence: positions [begin, end) are inputs, and all `length` may be their outputs.
struct Piece {
  std::uint32_t length;
  std::uint32_t begin;
  std::uint32_t end;
};

// Hands out the pieces of `sequences`, a tile at a time.
class TileCutter {
 public:
  TileCutter(const Sequences& sequences, Window window, std::size_t tile_positions)
      : sequences_(sequences), window_(window), tile_positions_(tile_positions) {}

  // Appends the next tile's pieces and, for each of their positions, its slot. False at the end.
  // Afterwards inputs() and outputs() list the tile's nodes.
  bool next(std::vector<Piece>& pieces, std::vector<std::uint16_t>& slots) {
    inputs_.clear(tile_positions_);
    outputs_.clear(tile_positions_ + 2 * window_.size());
    for (std::size_t room = tile_positions_; room > 0 && sequence_ < sequences_.size();) {
      const auto sequence = sequences_[sequence_];
      if (window_.size() == 0) {
        slots.push_back(inputs_.add(sequence[0]));
        ++inputs_.pairs(slots.back());
        slots.push_back(outputs_.add(sequence[1]));
        ++outputs_.pairs(slots.back());
        --room;
      } else if (sequence.size() > 1) {
        const std::size_t count = std::min(room, sequence.size() - at_);
        pieces.push_back(add_piece(sequence, count, slots));
        room -= count;
        at_ += count;
        if (at_ < sequence.size()) break;
      }
      ++sequence_;
      at_ = 0;
    }
    return inputs_.size() > 0;
  }

  Slots& inputs() { return inputs_; }
  Slots& outputs() { return outputs_; }

 private:
  Piece add_piece(std::span<const NodeId> walk, std::size_t count,
                  std::vector<std::uint16_t>& slots) {
    const std::size_t before = std::min<std::size_t>(at_, window_.size());
    const std::size_t after = std::min<std::size_t>(walk.size() - at_ - count, window_.size());
    const Piece piece{static_cast<std::uint32_t>(before + count + after),
                      static_cast<std::uint32_t>(before),
                      static_cast<std::uint32_t>(before + count)};
    if (piece.length != shape_.length || piece.begin != shape_.begin || piece.end != shape_.end) {
      shape_ = piece;
      as_input_.resize(piece.length);
      as_output_.resize(piece.length);
      const float unit = 1.0F / window_.size();
      for (std::uint32_t i = 0; i < piece.length; ++i) {
        as_input_[i] = unit * window_.scaled_pairs(i, 0, piece.length);
        as_output_[i] = unit * window_.scaled_pairs(i, piece.begin, piece.end);
      }
    }
    const NodeId* nodes = walk.data() + at_ - before;
    const std::size_t first = slots.size();
    slots.resize(first + piece.length + count);
    std::uint16_t* out = &slots[first];
    for (std::size_t i = 0; i < piece.length; ++i) {
      *out = outputs_.add(nodes[i]);
      outputs_.pairs(*out++) += as_output_[i];
    }
    for (std::size_t i = piece.begin; i < piece.end; ++i) {
      *out = inputs_.add(nodes[i]);
      inputs_.pairs(*out++) += as_input_[i];
    }
    return piece;
  }

  const Sequences& sequences_;
  Window window_;
  std::size_t tile_positions_;
  std::size_t sequence_ = 0;
  std::size_t at_ = 0;
  Slots inputs_;
  Slots outputs_;
  Piece shape_{};  // of the last piece, and by position in it the pairs as input and as output
  std::vector<float> as_input_;
  std::vector<float> as_output_;
};

// Writes a tile's counts in the layout of kernels::Tile, from what TileCutter::next appended.
class TileWeights {
 public:
  explicit TileWeights(Window window) : reach_(window.size()), by_offset_(2 * reach_ + 1) {
    for (std::int64_t d = 1; d <= reach_; ++d)
      by_offset_[reach_ - d] = by_offset_[reach_ + d] = window.weight(d);
  }

  void fill(std::span<const Piece> pieces, std::span<const std::uint16_t> slots,
            const kernels::Tile& tile) const {
    using kernels::kBlock;
    const std::size_t columns = tile.outputs + tile.negatives;
    float* const weights = tile.weights;
    const auto row_of = [&](std::size_t input) {
      return weights + input / kBlock * kBlock * columns + input % kBlock;
    };
    if (reach_ == 0) {
      for (std::size_t i = 0; i < slots.size(); i += 2)
        row_of(slots[i])[kBlock * slots[i + 1]] += 1;
    }
    const std::uint16_t* outputs = slots.data();
    for (const Piece& piece : pieces) {
      const std::uint16_t* input = outputs + piece.length;
      for (std::int64_t i = piece.begin; i < piece.end; ++i) {
        float* const row = row_of(*input++);
        const float* const weight = by_offset_.data() + reach_;
        const std::int64_t last = std::min<std::int64_t>(piece.length - 1, i + reach_);
        for (std::int64_t j = std::max<std::int64_t>(0, i - reach_); j <= last; ++j) {
          row[kBlock * outputs[j]] += weight[j - i];
        }
      }
      outputs = input;
    }
  }

 private:
  std::int64_t reach_;
  std::vector<float> by_offset_;
};

}  // namespace netemb
