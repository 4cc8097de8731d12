// A long chain of short parallel phases, each of which must end before the next begins.
//
// An OpenMP barrier waits for every thread, so one that the system has put aside stalls the rest at
// each of thousands of phases a second. Here a phase ends when its tasks are done, whoever did
// them: a thread takes its own share first, then what others have not begun, and yields while it
// waits.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <utility>
#include <vector>

namespace netemb {

class Lockstep {
 public:
  Lockstep(int threads, std::size_t max_tasks) : threads_(threads), claims_(max_tasks) {}

  // One thread's place in the chain. All threads must call `phase` with the same counts.
  class Member {
   public:
    Member(Lockstep& team, int thread, const std::atomic<bool>& failed)
        : team_(team), thread_(thread), failed_(failed) {}

    // Runs work(task) for this thread's part of [0, count) and waits for the rest. Its own share is
    // thread, thread + threads, and so on. Returns false if another thread has failed.
    template <class Work>
    bool phase(std::size_t count, const Work& work) {
      ++phase_;
      due_ += count;
      std::uint64_t finished = 0;
      const auto attempt = [&](std::size_t task) {
        std::atomic<std::uint64_t>& claim = team_.claims_[task].phase;
        std::uint64_t seen = claim.load(std::memory_order_relaxed);
        if (seen >= phase_ || !claim.compare_exchange_strong(seen, phase_)) return false;
        work(task);
        ++finished;
        return true;
      };
      for (std::size_t task = thread_; task < count; task += team_.threads_) attempt(task);
      team_.done_ += std::exchange(finished, 0);

      for (std::size_t step = 1; step < team_.threads_ && !ended(); ++step) {
        const std::size_t owner = (thread_ + step) % team_.threads_;
        std::size_t left = (count + team_.threads_ - 1 - owner) / team_.threads_;
        while (left > 0 && attempt(owner + (left - 1) * team_.threads_)) --left;
      }
      if (finished > 0) team_.done_ += finished;

      for (int spins = 0; !ended(); ++spins) {
        if (failed_) return false;
        if (spins > kSpins) std::this_thread::yield();
      }
      return !failed_;
    }

   private:
    static constexpr int kSpins = 2000;

    bool ended() const { return team_.done_.load(std::memory_order_acquire) >= due_; }

    Lockstep& team_;
    std::size_t thread_;
    const std::atomic<bool>& failed_;
    std::uint64_t phase_ = 0;
    std::uint64_t due_ = 0;
  };

 private:
  struct alignas(64) Claim {
    std::atomic<std::uint64_t> phase = 0;  // the last in which this task was taken
  };

  std::size_t threads_;
  std::vector<Claim> claims_;
  alignas(64) std::atomic<std::uint64_t> done_ = 0;  // tasks finished, over all phases
};

}  // namespace netemb
