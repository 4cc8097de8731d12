// Chooses among the compiled instruction sets at run time.
#include <cstdlib>
#include <string_view>

#include "netemb/base/error.hpp"
#include "netemb/kernels/kernels.hpp"

namespace netemb::kernels {

namespace baseline {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}

const Kernels* find(const char* level) {
  const std::string_view name = level;
#ifdef __x86_64__
  const bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                  __builtin_cpu_supports("bmi2");
  const bool v4 = v3 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512cd");
  if (name == "avx512" && v4) return &avx512::kKernels;
  if (name == "avx2" && v3) return &avx2::kKernels;
#endif
  return name == "baseline" ? &baseline::kKernels : nullptr;
}

const Kernels& active() {
  const char* forced = std::getenv("NETEMB_SIMD");
  if (forced != nullptr && *forced != '\0') {
    if (const Kernels* kernels = find(forced)) return *kernels;
    throw InputError("NETEMB_SIMD is '", forced,
                     "'; it must be baseline, avx2 or avx512, and one that this processor has");
  }
  for (const char* level : {"avx512", "avx2"}) {
    if (const Kernels* kernels = find(level)) return *kernels;
  }
  return baseline::kKernels;
}

}  // namespace netemb::kernels
