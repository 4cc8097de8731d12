// Everything that a training run carries from one step to the next, and so all that a checkpoint
// holds. Random numbers are addressed by position and need no state.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "netemb/base/matrix.hpp"
#include "netemb/base/progress.hpp"
#include "netemb/node/embedding.hpp"
#include "netemb/node/procedure.hpp"

namespace netemb {

struct TrainState {
  Matrix inputs = {};
  Matrix outputs = {};     // also the spare table of the spectral start and of smoothing
  Matrix first_half = {};  // of LINE with both orders, once it is trained

  std::int64_t rounds = 0;  // of the spectral start, done
  std::int64_t epoch = -1;  // -1 until the tables are ready for SGNS
  std::uint64_t chunk = 0;
  Tally tally = {};  // of this epoch so far
  std::vector<EpochStats> history = {};
};

// The points at which the state is whole. A run that keeps checkpoints saves there when cancelled.
class SafePoints {
 public:
  // Saves the state if it is time to, or if `now`.
  using Save = std::function<void(const TrainState& state, bool now)>;

  SafePoints(Progress& progress, Save save) : progress_(progress), save_(std::move(save)) {}
  SafePoints(const SafePoints&) = delete;

  // For work that leaves the state whole throughout.
  template <class Work>
  void guard(const TrainState& state, const Work& work) {
    try {
      if (cancelled_) std::rethrow_exception(cancelled_);
      work(progress_);
    } catch (...) {
      if (save_) save_(state, true);
      throw;
    }
  }

  void begin(const TrainState& state, const Stage& stage, std::uint64_t done) {
    guard(state, [&](Progress& progress) { progress.begin(stage, done); });
  }

  void reach(const TrainState& state, std::uint64_t done) {
    guard(state, [&](Progress& progress) { progress.update(done); });
    if (save_) save_(state, false);
  }

  // The state will not be whole again.
  void last(const TrainState& state) {
    if (save_) save_(state, true);
  }

  // For work between two safe points, and for work after the last.
  Progress& between() { return save_ ? patient_ : progress_; }
  Progress& after() { return progress_; }

 private:
  // Holds a cancellation back for half a second, in the hope of a safe point. After that the run
  // stops without one, and the last checkpoint stands.
  void poll_patiently() {
    constexpr int kPolls = 5;
    if (cancelled_ && ++waited_ >= kPolls) std::rethrow_exception(cancelled_);
    try {
      progress_.poll();
    } catch (...) {
      cancelled_ = std::current_exception();
    }
  }

  Progress& progress_;
  Save save_;
  Progress patient_{[this](const Stage& /*stage*/, std::uint64_t /*done*/) { poll_patiently(); }};
  std::exception_ptr cancelled_;
  int waited_ = 0;
};

}  // namespace netemb
