// Refuses a job that cannot fit in memory before the system kills it.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <string_view>

#include "netemb/base/error.hpp"

namespace netemb {

// The machine's memory, or the limit of the container if that is less.
inline double memory_limit() {
  const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  double allowed = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> allowed ? std::min(allowed, installed)
                                                               : installed;
}

inline void require_memory(double bytes, std::string_view job, std::string_view advice) {
  if (const double limit = memory_limit(); bytes > limit) {
    throw MemoryError(std::fixed, std::setprecision(1), job, " needs about ", bytes / 1e9,
                      " GB of memory, and this machine has ", limit / 1e9, " GB; ", advice);
  }
}

}  // namespace netemb
