// The plan for a chunk of an epoch: its tiles, their negatives, and who updates which row when.
//
// Tiles run in batches. Every gradient of a batch is taken at the tables as the batch found them. A
// row that only one tile of the batch uses is updated by that tile at once, since no other reads
// it. The gradients of the other rows are staged, and applied after the batch in the plan's order.
// The plan depends on the seed and the chunk alone, so the result is the same on any number of
// threads, and there are no races.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "netemb/base/random.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/objective.hpp"
#include "netemb/node/tiles.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

// Sizes that follow from the job, and never from the number of threads.
struct BatchShape {
  BatchShape(const Objective& objective, Window window) {
    const double position_pairs = objective.pairs / objective.positions;
    const bool edges = window.size() == 0;
    position_items = edges ? std::lround(position_pairs) : 1;
    tile_positions = std::min<std::size_t>(80, 160 / position_items);
    most_outputs = padded(tile_items() + 2 * window.size());
    // The textbook draws `negatives` per pair. Under 0.6 of that, dense graphs lose quality.
    negatives = padded(std::clamp(0.6 * objective.negatives * position_pairs, 12.0, 256.0));
    // Larger batches feed more threads, but have more rows in common.
    tiles = std::bit_floor(std::clamp<std::size_t>(objective.nodes / 1024, 8, 256));
    least_block = edges ? 0 : 0.4 * position_pairs;
  }

  static std::size_t padded(std::size_t count) {
    return (count + kernels::kBlock - 1) / kernels::kBlock * kernels::kBlock;
  }

  std::size_t tile_items() const { return tile_positions * position_items; }
  std::size_t most_steps() const { return tile_items() + most_outputs + negatives; }

  std::size_t position_items;  // 1 for walks; for edges, how many share a source
  std::size_t tile_positions;
  std::size_t most_outputs;
  std::size_t negatives;  // shared by a tile
  std::size_t tiles;      // in a batch
  float least_block;      // as in kernels::Tile
};

struct alignas(64) Plan {
  // Staged steps are sorted into this many parts by row, for threads to share.
  static constexpr std::size_t kParts = 64;

  struct Tile {
    std::uint32_t first_step, inputs, outputs;
    std::uint32_t first_piece, pieces;
    std::uint32_t first_slot, slots;
    std::uint64_t seed;
  };

  struct Batch {
    std::uint32_t first_tile, tiles;
    std::array<std::uint32_t, kParts + 1> parts;  // where each begins in `staged`
  };

  std::vector<Batch> batches;
  std::vector<Tile> tiles;
  std::vector<kernels::RowStep> steps;
  std::vector<kernels::RowStep> staged;
  std::vector<Piece> pieces;
  std::vector<std::uint16_t> slots;
  double pairs = 0;
};

class alignas(64) Planner {
 public:
  Planner(const Objective& objective, const BatchShape& shape, Window window)
      : objective_(objective),
        shape_(shape),
        window_(window),
        loads_(
            std::bit_ceil(std::min(2 * objective.nodes, 16 * shape.tiles * shape.most_steps()))) {}

  // The learning rate moves from `first_rate` to `last_rate` over the chunk.
  void plan(const Sequences& sequences, Random random, float first_rate, float last_rate,
            Plan& plan) {
    plan.batches.clear();
    plan.tiles.clear();
    plan.steps.clear();
    plan.staged.clear();
    plan.pieces.clear();
    plan.slots.clear();
    plan.pairs = 0;
    TileCutter cutter(sequences, window_, shape_.tile_items());
    while (add_tile(cutter, random, plan)) {
    }
    const std::size_t tiles = plan.tiles.size();
    for (std::size_t first = 0; first < tiles; first += shape_.tiles) {
      add_batch(first, std::min(shape_.tiles, tiles - first),
                std::lerp(first_rate, last_rate, static_cast<float>(first) / tiles), plan);
    }
  }

 private:
  // How many of the batch's steps are on `row`, up to 2. Rows that share an entry are staged for
  // nothing, which is harmless.
  std::uint8_t& load(std::uint32_t row) { return loads_[std::rotl(row, 1) & (loads_.size() - 1)]; }

  // Until add_batch, a step's `shrink` holds how many times the tile uses the row.
  bool add_tile(TileCutter& cutter, Random& random, Plan& plan) const {
    Plan::Tile tile{};
    tile.first_step = plan.steps.size();
    tile.first_piece = plan.pieces.size();
    tile.first_slot = plan.slots.size();
    if (!cutter.next(plan.pieces, plan.slots)) return false;
    tile.pieces = plan.pieces.size() - tile.first_piece;
    tile.slots = plan.slots.size() - tile.first_slot;
    tile.inputs = BatchShape::padded(cutter.inputs().size());
    tile.outputs = BatchShape::padded(cutter.outputs().size());
    tile.seed = random.bits() | 1;
    plan.tiles.push_back(tile);

    plan.steps.resize(tile.first_step + tile.inputs + tile.outputs + shape_.negatives);
    kernels::RowStep* step = &plan.steps[tile.first_step];
    const auto add_side = [&](Slots& side, std::size_t offset, std::size_t padded) {
      float pairs = 0;
      for (std::size_t slot = 0; slot < padded; ++slot) {
        const bool real = slot < side.size();
        const float uses = real ? side.pairs(slot) : 0;
        *step++ = {static_cast<std::uint32_t>(offset + side.node(real ? slot : 0)), -1, 0, uses};
        pairs += uses;
      }
      return pairs;
    };
    const float pairs = add_side(cutter.inputs(), 0, tile.inputs);
    add_side(cutter.outputs(), objective_.output_offset, tile.outputs);
    plan.pairs += pairs;
    const float uses = pairs * objective_.negatives / shape_.negatives;
    for (std::size_t i = 0; i < shape_.negatives; ++i)
      *step++ = {objective_.draw_negative(random), -1, 0, uses};
    return true;
  }

  void add_batch(std::size_t first, std::size_t count, float rate, Plan& plan) {
    const std::size_t end = first + count < plan.tiles.size() ? plan.tiles[first + count].first_step
                                                              : plan.steps.size();
    const std::span steps(plan.steps.begin() + plan.tiles[first].first_step,
                          plan.steps.begin() + end);
    for (kernels::RowStep& step : steps) {
      if (step.row < objective_.frozen.size() && objective_.frozen[step.row]) step.shrink = 0;
      load(step.row) = std::min(2, load(step.row) + (step.shrink > 0 ? 1 : 0));
    }

    shared_.resize(steps.size() + 1);
    std::int32_t staged = 0;
    // Gradients taken at one point add up, so a row that every batch uses many times, as in a hub
    // or a tiny graph, needs a lower rate. It follows the row's expected uses, not those drawn, and
    // scales its penalty alike, which leaves the optimum where it is.
    const float input_crowding = rate * count * shape_.tile_positions / objective_.positions;
    const float output_crowding = input_crowding * 2 / (1 + objective_.negatives);
    for (kernels::RowStep& step : steps) {
      const float uses = step.shrink;
      const float per_epoch = objective_.uses[objective_.index(step.row)];
      const float crowding =
          per_epoch * (step.row < objective_.output_offset ? input_crowding : output_crowding);
      step.rate = uses > 0 ? rate / std::max(1.0F, crowding) : 0;
      step.shrink = 1 / (1 + 2 * step.rate * uses * objective_.penalty(per_epoch));
      const std::int32_t is_shared = (load(step.row) > 1) & (uses > 0);
      step.stage = staged | (is_shared - 1);
      shared_[staged] = &step;
      staged += is_shared;
    }
    for (const kernels::RowStep& step : steps) load(step.row) = 0;

    Plan::Batch& batch = plan.batches.emplace_back();
    batch.first_tile = first;
    batch.tiles = count;
    const auto part = [](std::uint32_t row) { return row % Plan::kParts; };
    std::array<std::uint32_t, Plan::kParts> places{};
    for (std::int32_t i = 0; i < staged; ++i) ++places[part(shared_[i]->row)];
    batch.parts[0] = plan.staged.size();
    for (std::size_t i = 0; i < Plan::kParts; ++i) {
      batch.parts[i + 1] = batch.parts[i] + std::exchange(places[i], batch.parts[i]);
    }
    plan.staged.resize(batch.parts.back());
    for (std::int32_t i = 0; i < staged; ++i)
      plan.staged[places[part(shared_[i]->row)]++] = *shared_[i];
  }

  const Objective& objective_;
  BatchShape shape_;
  Window window_;
  std::vector<std::uint8_t> loads_;
  std::vector<const kernels::RowStep*> shared_;
};

}  // namespace netemb
