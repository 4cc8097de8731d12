// OpenMP teams that carry exceptions to the caller and survive fork.
#pragma once

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <fstream>
#include <optional>

namespace netemb {

inline constexpr int kMaxThreads = 4096;

// The cores this process may use: its affinity mask or OMP_NUM_THREADS, and its container's quota.
inline int available_threads() {
  const int cores = omp_get_max_threads();
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    return std::clamp(static_cast<int>(std::ceil(quota / period)), 1, cores);
  }
  return cores;
}

inline int thread_count(std::optional<std::int64_t> asked) {
  return asked ? static_cast<int>(*asked) : available_threads();
}

// Runs work(thread, failed) on up to `threads` threads; thread 0 is the caller. `failed` turns true
// once any of them has thrown, and the first exception is rethrown when all have returned.
template <class Work>
void run_team(int threads, const Work& work) {
  // libgomp's pool hangs in a forked child unless it is released first.
  [[maybe_unused]] static const int fork_handler =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  std::atomic<bool> failed = false;
  std::exception_ptr error;
#pragma omp parallel num_threads(threads) if (threads > 1)
  try {
    work(omp_get_thread_num(), failed);
  } catch (...) {
    if (!failed.exchange(true)) error = std::current_exception();
  }
  if (error) std::rethrow_exception(error);
}

// Runs work(task, thread) for each task in [0, count), handed out in order as threads come free.
template <class Work>
void parallel_for(int threads, std::size_t count, const Work& work) {
  std::atomic<std::size_t> next = 0;
  run_team(static_cast<int>(std::clamp<std::size_t>(count, 1, threads)),
           [&](int thread, const std::atomic<bool>& failed) {
             for (std::size_t task = next++; task < count && !failed; task = next++) {
               work(task, thread);
             }
           });
}

// Runs work(begin, end, thread) over [0, count) in chunks that do not depend on `threads`.
template <class Work>
void parallel_chunks(int threads, std::size_t count, std::size_t chunk, const Work& work) {
  parallel_for(threads, (count + chunk - 1) / chunk, [&](std::size_t task, int thread) {
    work(task * chunk, std::min(count, (task + 1) * chunk), thread);
  });
}

}  // namespace netemb
