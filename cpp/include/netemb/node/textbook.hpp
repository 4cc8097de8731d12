// The textbook procedure: each position draws its radius, and each pair draws its own negatives and
// takes its own step. Several threads update the tables without locks, so only a run on one thread
// can be repeated exactly.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "netemb/base/threads.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/procedure.hpp"

namespace netemb {

class TextbookProcedure final : public Procedure {
 public:
  TextbookProcedure(const SgnsJob& job, std::size_t dim)
      : Procedure(job, std::min<double>(kChunkPositions, affordable(kRunPositions, job, dim))),
        workers_(std::clamp<std::size_t>(job.objective.nodes / kNodesPerThread, 1, job.threads)),
        run_length_(workers_.size() * affordable(kRunPositions / kChunkPositions, job, dim)) {
    if (job.objective.reg == 0) return;
    for (const float uses : job.objective.uses) penalties_.push_back(job.objective.penalty(uses));
  }

  std::uint64_t run_length() const override { return run_length_; }

  void run(const kernels::Table& table, std::int64_t epoch, std::uint64_t begin, std::uint64_t end,
           Tally& tally) override {
    std::vector<Tally> tallies(end - begin);
    parallel_for(static_cast<int>(workers_.size()), end - begin, [&](std::size_t task, int thread) {
      Worker& worker = workers_[thread];
      const std::uint64_t chunk = begin + task;
      sample(epoch, chunk, worker.sequences);
      Random stream = random(epoch, chunk);
      Tally sums;
      const auto flush = [&](double within) {
        train(table, std::lerp(rate(epoch, chunk), rate(epoch, chunk + 1), within), stream, worker,
              sums);
      };
      for (std::size_t i = 0; i < worker.sequences.size(); ++i) {
        const auto sequence = worker.sequences[i];
        for (std::size_t first = 0; first < sequence.size(); first += kStretch) {
          add_pairs(sequence, first, stream, worker);
          if (worker.pairs.size() >= kFlushPairs)
            flush(static_cast<double>(i) / worker.sequences.size());
        }
      }
      flush(1);
      tallies[task] = sums;
    });
    for (const Tally& sums : tallies) {
      tally.loss += sums.loss;
      tally.pairs += sums.pairs;
    }
  }

 private:
  static constexpr std::uint64_t kChunkPositions = 2560;
  static constexpr std::uint64_t kRunPositions = 64 * kChunkPositions;  // per thread
  static constexpr std::size_t kNodesPerThread = 1024;  // with fewer, threads fight over rows
  static constexpr std::size_t kStretch = 128;          // positions whose pairs are listed together
  static constexpr std::size_t kFlushPairs = 512;

  struct Pair {
    NodeId input;
    NodeId output;
  };

  struct alignas(64) Worker {
    Sequences sequences;
    std::vector<Pair> pairs;
    std::vector<std::uint32_t> rows;
  };

  // Lists pairs by offset and then by position. Successive pairs then seldom share a row, and the
  // processor can overlap their updates.
  void add_pairs(std::span<const NodeId> sequence, std::int64_t first, Random& random,
                 Worker& worker) const {
    const std::int64_t window = job_.sampler.window().size();
    if (window == 0) {
      worker.pairs.push_back({sequence[0], sequence[1]});
      return;
    }
    const std::int64_t length = std::ssize(sequence);
    const std::int64_t last = std::min<std::int64_t>(length, first + kStretch);
    const std::int64_t reach = std::min(window, length - 1);
    std::array<std::int64_t, kStretch> radii{};
    for (std::int64_t i = first; i < last; ++i) radii[i - first] = 1 + random.below(window);
    std::size_t count = worker.pairs.size();
    worker.pairs.resize(count + 2 * reach * (last - first));
    for (std::int64_t offset = -reach; offset <= reach; ++offset) {
      if (offset == 0) continue;
      for (std::int64_t i = std::max(first, -offset); i < std::min(last, length - offset); ++i) {
        worker.pairs[count] = {sequence[i], sequence[i + offset]};
        count += radii[i - first] >= std::abs(offset) ? 1 : 0;
      }
    }
    worker.pairs.resize(count);
  }

  void train(const kernels::Table& table, float step, Random& random, Worker& worker,
             Tally& tally) const {
    const Objective& objective = job_.objective;
    const std::size_t width = 2 + objective.negatives;
    const float* penalties = penalties_.empty() ? nullptr : penalties_.data();
    for (std::size_t first = 0; first < worker.pairs.size(); first += 2 * kFlushPairs) {
      const std::size_t count = std::min(2 * kFlushPairs, worker.pairs.size() - first);
      worker.rows.resize(count * width + 3);
      std::uint32_t* row = worker.rows.data();
      Random local = random;
      for (const Pair& pair : std::span(worker.pairs).subspan(first, count)) {
        *row++ = pair.input;
        *row++ = pair.output + objective.output_offset;
        for (std::size_t k = 2; k < width; ++k) *row++ = objective.draw_negative(local);
      }
      random = local;
      tally.loss += kernels_.train_pairs(
          table, {worker.rows.data(),
                  count,
                  width,
                  step,
                  {penalties, penalties != nullptr ? penalties + objective.nodes : nullptr}});
      tally.pairs += count;
    }
    worker.pairs.clear();
  }

  const kernels::Kernels& kernels_ = kernels::active();
  std::vector<Worker> workers_;
  std::uint64_t run_length_;
  std::vector<float> penalties_;  // empty if λ is 0
};

}  // namespace netemb
