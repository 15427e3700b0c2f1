#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engine/newton/newton_backend.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"
#include "kernels/math/selection.h"

// All that the rest of the engine knows of CUDA. A build without the toolkit links absent.cpp.
namespace biritz::cuda {

struct Fitness {
  std::string obstacle;   ///< Empty if the kernels can run on the GPU.
  double fp64_flops = 0;  ///< In a second, roughly.
};

/// Lists no GPU unless at least one is usable.
struct Inventory {
  std::vector<std::string> devices;  ///< A description of each, by index.
  std::vector<Fitness> fitness;      ///< By the same index.
  std::string why_none;

  /// Empty if that GPU is usable.
  [[nodiscard]] std::string why_not(int device) const {
    if (devices.empty()) return why_none;
    if (device >= 0 && device < std::ssize(devices)) return fitness[device].obstacle;
    return "the last GPU is cuda:" + std::to_string(devices.size() - 1);
  }
};

/// Never throws, also without a driver.
Inventory survey();

/// Those in which one of `design_names` works.
std::vector<Precision> precisions_of(const std::string& design);

/// Collective. Starts the GPU, and names the designs to try on it: those that the options allow on
/// every rank, best first. Throws InputError if they allow none.
std::vector<std::string> designs_to_try(const Plan& plan, const TrainingOptions& options);

/// With the first design that the options allow, after a check of its kernels against the CPU.
std::unique_ptr<Backend> make_backend(const Plan& plan, const TrainingOptions& options);

/// Compiles that design's kernels into the cache, without starting the GPU. Not collective.
void compile_kernels(const Plan& plan, const TrainingOptions& options);

/// See `newton::make_backend`.
newton::NewtonBackend make_newton_backend(int device, bool eager = false);

/// See `newton::make_residuals`.
std::unique_ptr<newton::Residuals> make_checked_residuals(int device,
                                                          const newton::ResidualPlan& plan,
                                                          std::uint64_t seed);

/// As `cpu::select_points`. The work on the candidates must have ended.
double select_points(int device, const Selection& selection);

/// Times a large fp32 product of cuBLAS, without TF32.
double sgemm_gflops(int device);

/// Householder QR by cuSOLVER of a matrix in host memory, which leaves R in its upper
/// triangle. Returns false, with the matrix as it was, if the GPU has no room for it.
bool factorize_qr(int device, MatrixView matrix);

/// Device memory, filled with zeros.
std::shared_ptr<void> allocate(int device, std::size_t bytes);
/// Between any two of host and device memory, through this device. Returns once the copy is done.
void copy(int device, void* to, const void* from, std::size_t bytes);

}  // namespace biritz::cuda
