// Progress and cancelling. Long jobs call `update` often; the listener hears of it ten times a
// second, always on the thread that made the Progress, and cancels the job by throwing.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string_view>
#include <thread>
#include <utility>

namespace netemb {

struct Stage {
  std::string_view name;  // "reading"
  std::string_view unit;  // "bytes"
  std::uint64_t total;    // 0 if unknown
};

class Progress {
 public:
  using Listener = std::function<void(const Stage& stage, std::uint64_t done)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  void begin(const Stage& stage, std::uint64_t done = 0) {
    stage_ = stage;
    update(done);
  }

  // Safe from any thread; only the owner's calls count. Reads the clock, so not once per item.
  void update(std::uint64_t done) {
    if (!listener_ || std::this_thread::get_id() != owner_) return;
    done_ = done;
    const auto now = Clock::now();
    if (now < due_) return;
    due_ = now + std::chrono::milliseconds(100);
    listener_(stage_, done);
  }

  // A chance to cancel, with nothing new to report.
  void poll() {
    if (std::this_thread::get_id() == owner_) update(done_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Listener listener_;
  Stage stage_{};
  std::uint64_t done_ = 0;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point due_;
};

}  // namespace netemb
