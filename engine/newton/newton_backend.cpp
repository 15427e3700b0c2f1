#include "engine/newton/newton_backend.h"

#include "engine/cpu/residuals.h"
#include "engine/cuda/cuda.h"

namespace biritz::newton {

NewtonBackend make_backend(Device device, int threads, bool eager) {
  return device.kind == Device::Kind::cuda ? cuda::make_newton_backend(device.index, eager)
                                           : cpu::make_newton_backend(threads);
}

}  // namespace biritz::newton
