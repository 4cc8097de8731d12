// The terminal side of a command: a progress line, notes, and Ctrl-C.
#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "netemb/base/options.hpp"
#include "netemb/base/progress.hpp"

namespace netemb::cli {

struct Interrupted {
  int signal;
};

struct ConsoleOptions {
  std::optional<bool> progress = {};
  bool quiet = false;

  template <class Visitor>
  void visit(Visitor&& option) {
    option(progress, {"progress", "show a progress line (auto: in a terminal)"});
    option(quiet, {"quiet", "print nothing on standard error but errors"});
  }
};

// While one exists, SIGINT and SIGTERM make its `progress` throw Interrupted. A second signal ends
// the process at once.
class Console {
 public:
  explicit Console(const ConsoleOptions& options);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void note(std::string_view line);   // on standard error
  void print(std::string_view text);  // on standard output

  Progress progress;

 private:
  using Clock = std::chrono::steady_clock;
  using Action = struct sigaction;

  void draw(const Stage& stage, std::uint64_t done);
  void erase();

  bool quiet_;
  bool draws_;
  bool drawn_ = false;
  std::string stage_;  // what the rate is measured from
  std::uint64_t first_done_ = 0;
  Clock::time_point first_time_;
  Action earlier_interrupt_{};
  Action earlier_terminate_{};
};

}  // namespace netemb::cli
