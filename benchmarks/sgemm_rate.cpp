#include "benchmarks/sgemm_rate.h"

#include <cblas.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <vector>

#include "engine/cuda/cuda.h"
#include "engine/machine/stopwatch.h"

namespace biritz {

std::string blas_kernel() { return openblas_get_corename(); }

void restart_if_blas_kernel_is_slow(char** argv) {
  const bool avx512 = simd_target() == "AVX3";
  if (!avx512 && simd_target() != "AVX2") return;
  const char* wanted = avx512 ? "SkylakeX" : "Haswell";
  const std::set<std::string> good{"SkylakeX", "Cooperlake", "SapphireRapids", wanted,
                                   avx512 ? wanted : "Zen"};
  const char* forced = std::getenv("OPENBLAS_CORETYPE");
  if (good.contains(blas_kernel()) || (forced != nullptr && std::string(forced) == wanted)) return;
  setenv("OPENBLAS_CORETYPE", wanted, 1);
  execv("/proc/self/exe", argv);
}

double sgemm_gflops(Device device, int threads) {
  if (device.kind == Device::Kind::cuda) return cuda::sgemm_gflops(device.index);
  openblas_set_num_threads(threads);
  // The same work for each thread, about a tenth of a second.
  const int size = 64 * static_cast<int>(std::ceil(26 * std::cbrt(threads)));
  std::vector<float> factor(static_cast<std::size_t>(size) * size);
  std::ranges::generate(factor, [i = 0]() mutable { return static_cast<float>(i++ % 101) / 101; });
  std::vector<float> result(factor.size());
  double best = INFINITY;
  for (int repeat = 0; repeat < 4; ++repeat) {
    const Stopwatch watch;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, factor.data(), size,
                factor.data(), size, 0, result.data(), size);
    best = std::min(best, watch.seconds());
  }
  return 2 * std::pow(size, 3) / best / 1e9;
}

}  // namespace biritz
