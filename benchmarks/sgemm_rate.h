#pragma once

#include <string>

#include "engine/device.h"

namespace biritz {

/// An OpenBLAS that is older than the CPU falls back to a slow kernel, which would flatter every
/// ratio to it. It reads its override only as it loads, so this then starts the program anew.
void restart_if_blas_kernel_is_slow(char** argv);

std::string blas_kernel();

/// The best rate of a few large fp32 matrix products.
double sgemm_gflops(Device device, int threads);

}  // namespace biritz
