// The default procedure: tiles with shared negatives, in the batches that a Plan lays down. Threads
// first plan a chunk each, then run every batch together: its tiles, then its staged steps.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "netemb/base/lockstep.hpp"
#include "netemb/base/matrix.hpp"
#include "netemb/base/threads.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/plan.hpp"
#include "netemb/node/procedure.hpp"

namespace netemb {

class BatchedProcedure final : public Procedure {
 public:
  BatchedProcedure(const SgnsJob& job, std::size_t dim)
      : BatchedProcedure(job, dim, BatchShape(job.objective, job.sampler.window())) {}

  std::uint64_t run_length() const override { return plans_.size(); }

  void run(const kernels::Table& table, std::int64_t epoch, std::uint64_t begin, std::uint64_t end,
           Tally& tally) override {
    const std::span plans(plans_.data(), end - begin);
    const int threads = static_cast<int>(workers_.size());
    Lockstep team(threads, std::max({plans.size(), shape_.tiles, workers_.size()}));
    run_team(threads, [&](int thread, const std::atomic<bool>& failed) {
      Worker& worker = workers_[thread];
      Lockstep::Member member(team, thread, failed);
      const bool planned = member.phase(plans.size(), [&](std::size_t i) {
        const std::uint64_t chunk = begin + i;
        sample(epoch, chunk, worker.sequences);
        worker.planner.plan(worker.sequences, random(epoch, chunk), rate(epoch, chunk),
                            rate(epoch, chunk + 1), plans[i]);
        losses_[i].resize(plans[i].tiles.size());
      });
      if (!planned) return;
      for (std::size_t i = 0; i < plans.size(); ++i) {
        const Plan& plan = plans[i];
        for (const Plan::Batch& batch : plan.batches) {
          const auto train = [&](std::size_t task) {
            const std::size_t tile = batch.first_tile + task;
            losses_[i][tile].value = train_tile(table, plan, tile, worker);
          };
          const auto apply = [&](std::size_t task) {
            const std::size_t first = batch.parts[Plan::kParts * task / threads];
            const std::size_t last = batch.parts[Plan::kParts * (task + 1) / threads];
            kernels_.apply_staged(table, plan.staged.data() + first, last - first, stage_.row(0));
          };
          if (!member.phase(batch.tiles, train) || !member.phase(threads, apply)) return;
        }
      }
    });
    for (std::size_t i = 0; i < plans.size(); ++i) {
      for (const Loss& loss : losses_[i]) tally.loss += loss.value;
      tally.pairs += plans[i].pairs;
    }
  }

 private:
  static constexpr std::size_t kLeastChunkTiles = 64;
  static constexpr std::size_t kRunTilesPerThread = 512;

  struct alignas(64) Loss {
    float value;
  };

  struct Worker {
    Planner planner;
    Sequences sequences;
    Matrix weights;
    Matrix gradients;
    std::vector<const float*> rows;
    std::vector<std::uint16_t> blocks;
    std::vector<std::uint8_t> used;
  };

  static std::size_t chunk_tiles(const BatchShape& shape) {
    return std::max(shape.tiles, kLeastChunkTiles);
  }

  BatchedProcedure(const SgnsJob& job, std::size_t dim, const BatchShape& shape)
      : Procedure(job, static_cast<double>(chunk_tiles(shape) * shape.tile_positions)),
        shape_(shape),
        weights_(job.sampler.window()),
        stage_(shape.tiles * shape.most_steps(), dim) {
    const std::size_t threads = std::min<std::size_t>(job.threads, shape.tiles);
    const std::size_t cells = shape.tile_items() * (shape.most_outputs + shape.negatives);
    for (std::size_t i = 0; i < threads; ++i) {
      workers_.push_back({Planner(job.objective, shape, job.sampler.window()), Sequences(),
                          Matrix(1, cells), Matrix(shape.tile_items() + kernels::kBlock, dim),
                          std::vector<const float*>(2 * shape.most_steps()),
                          std::vector<std::uint16_t>(shape.most_steps()),
                          std::vector<std::uint8_t>(cells / (kernels::kBlock * kernels::kBlock))});
    }
    plans_.resize(threads * affordable(kRunTilesPerThread / chunk_tiles(shape), job, dim));
    losses_.resize(plans_.size());
  }

  float train_tile(const kernels::Table& table, const Plan& plan, std::size_t index,
                   Worker& worker) {
    const Plan::Tile& planned = plan.tiles[index];
    kernels::Tile tile{
        .steps = &plan.steps[planned.first_step],
        .inputs = planned.inputs,
        .outputs = planned.outputs,
        .negatives = shape_.negatives,
        .weights = worker.weights.row(0),
        .negative_share = static_cast<float>(job_.objective.negatives) / shape_.negatives,
        .least_block = shape_.least_block,
        .seed = planned.seed,
        .stage = stage_.row(0),
        .upcoming = nullptr,
        .upcoming_count = 0};
    if (index + workers_.size() < plan.tiles.size()) {  // what this thread is likely to take next
      const Plan::Tile& next = plan.tiles[index + workers_.size()];
      tile.upcoming = &plan.steps[next.first_step];
      tile.upcoming_count = next.inputs + next.outputs + shape_.negatives;
    }
    weights_.fill({plan.pieces.data() + planned.first_piece, planned.pieces},
                  {plan.slots.data() + planned.first_slot, planned.slots}, tile);
    return kernels_.train_tile(
        table, tile,
        {worker.gradients.row(0), worker.rows.data(), worker.rows.data() + shape_.most_steps(),
         worker.blocks.data(), worker.used.data()});
  }

  const kernels::Kernels& kernels_ = kernels::active();
  BatchShape shape_;
  TileWeights weights_;
  Matrix stage_;
  std::vector<Worker> workers_;
  std::vector<Plan> plans_;
  std::vector<std::vector<Loss>> losses_;  // by plan and tile
};

}  // namespace netemb
