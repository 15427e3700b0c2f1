#include <stdexcept>

#include "tests/cuda/target.h"

namespace biritz::testing {

std::optional<cuda::Limits> gpu_limits() { return std::nullopt; }

std::shared_ptr<cuda::Runtime> make_gpu(const cuda::Limits& /*limits*/) {
  throw std::logic_error("this build has no CUDA toolkit");
}

}  // namespace biritz::testing
