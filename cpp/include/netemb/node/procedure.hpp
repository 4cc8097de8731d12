// A way to climb the objective. The trainer hands it an epoch as numbered chunks, a run at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "netemb/base/random.hpp"
#include "netemb/kernels/kernels.hpp"
#include "netemb/node/objective.hpp"
#include "netemb/sampling/sampler.hpp"

namespace netemb {

struct SgnsJob {
  const Sampler& sampler;
  const Objective& objective;
  LearningRate rate;
  std::uint64_t seed;
  int threads;
};

// Sums over pairs.
struct Tally {
  double loss = 0;
  double pairs = 0;
};

class Procedure {
 public:
  virtual ~Procedure() = default;

  std::uint64_t chunks() const { return (job_.sampler.size() + chunk_items_ - 1) / chunk_items_; }

  // How many chunks make a run worth starting the threads for.
  virtual std::uint64_t run_length() const = 0;

  // Trains on chunks [begin, end) of `epoch` and adds to `tally` in their order.
  virtual void run(const kernels::Table& table, std::int64_t epoch, std::uint64_t begin,
                   std::uint64_t end, Tally& tally) = 0;

 protected:
  Procedure(const SgnsJob& job, double chunk_positions)
      : job_(job),
        chunk_items_(std::max(
            1.0, std::round(chunk_positions * job.sampler.size() / job.objective.positions))) {}

  void sample(std::int64_t epoch, std::uint64_t chunk, Sequences& out) const {
    job_.sampler.sample(epoch, chunk * chunk_items_,
                        std::min(job_.sampler.size(), (chunk + 1) * chunk_items_), out);
  }

  // `usual` at the default options, and less as a position costs more, so that a run stays short
  // enough to answer Ctrl-C.
  static std::uint64_t affordable(std::uint64_t usual, const SgnsJob& job, std::size_t dim) {
    const double cost = dim / 128.0 * std::max(job.sampler.window().size() / 10.0, 1.0) *
                        std::max(job.objective.negatives / 5.0, 1.0);
    return std::clamp<std::uint64_t>(usual / cost, 1, usual);
  }

  Random random(std::int64_t epoch, std::uint64_t chunk) const {
    return Random(subseed(job_.seed, Stream::kNoise, epoch, chunk));
  }

  // At the start of `chunk`.
  float rate(std::int64_t epoch, std::uint64_t chunk) const {
    return job_.rate.at(
        epoch, std::min(1.0, static_cast<double>(chunk * chunk_items_) / job_.sampler.size()));
  }

  SgnsJob job_;

 private:
  std::uint64_t chunk_items_;
};

}  // namespace netemb
