#include "cli/console.hpp"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <iomanip>
#include <iostream>

namespace netemb::cli {
namespace {

std::atomic<int> caught_signal = 0;

std::string short_count(double count) {
  const char* suffix = "";
  for (const char* larger : {"k", "M", "G", "T"}) {
    if (count < 999.5) break;
    count /= 1000;
    suffix = larger;
  }
  return concat(std::setprecision(3), count, suffix);
}

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  return concat(whole / 60, ':', std::setfill('0'), std::setw(2), whole % 60);
}

}  // namespace

Console::Console(const ConsoleOptions& options)
    : progress([this](const Stage& stage, std::uint64_t done) {
        if (const int signal = caught_signal) throw Interrupted{signal};
        if (draws_) draw(stage, done);
      }),
      quiet_(options.quiet),
      draws_(options.progress.value_or(!options.quiet && isatty(STDERR_FILENO) != 0)) {
  caught_signal = 0;
  Action action{};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, &earlier_interrupt_);
  sigaction(SIGTERM, &action, &earlier_terminate_);
}

Console::~Console() {
  erase();
  sigaction(SIGINT, &earlier_interrupt_, nullptr);
  sigaction(SIGTERM, &earlier_terminate_, nullptr);
}

void Console::note(std::string_view line) {
  erase();
  if (!quiet_) std::cerr << line << '\n';
}

void Console::print(std::string_view text) {
  erase();
  if (!(std::cout << text << std::flush)) throw FileError("standard output");
}

void Console::draw(const Stage& stage, std::uint64_t done) {
  if (stage.name != stage_ || done < first_done_) {
    stage_ = stage.name;
    first_done_ = done;
    first_time_ = Clock::now();
  }
  std::string line =
      concat(stage.name, ' ',
             stage.total > 0 ? concat(static_cast<int>(100.0 * done / stage.total), '%')
                             : concat(short_count(done), ' ', stage.unit));
  if (done > first_done_) {
    const double rate =
        (done - first_done_) / std::chrono::duration<double>(Clock::now() - first_time_).count();
    line += concat(", ", short_count(rate), ' ', stage.unit, "/s");
    if (stage.total >= done) line += concat(", ", clock_time((stage.total - done) / rate), " left");
  }
  std::cerr << '\r' + line + "\x1b[K";
  drawn_ = true;
}

void Console::erase() {
  if (drawn_) std::cerr << "\r\x1b[K";
  drawn_ = false;
}

}  // namespace netemb::cli
