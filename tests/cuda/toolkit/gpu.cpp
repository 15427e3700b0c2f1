#include "engine/cuda/cuda.h"
#include "engine/cuda/device/gpu_runtime.h"
#include "tests/cuda/target.h"

namespace biritz::testing {

std::optional<cuda::Limits> gpu_limits() {
  if (cuda::survey().devices.empty()) return std::nullopt;
  return cuda::limits_of(0);
}

std::shared_ptr<cuda::Runtime> make_gpu(const cuda::Limits& limits) {
  return cuda::make_gpu_runtime(0, limits);
}

}  // namespace biritz::testing
