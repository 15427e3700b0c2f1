#include "engine/cuda/cuda.h"
#include "engine/error.h"

namespace biritz::cuda {
namespace {

constexpr const char* kReason = "this program was built without the CUDA toolkit";

}  // namespace

Inventory survey() { return {.why_none = kReason}; }

std::vector<std::string> designs_to_try(const Plan& /*plan*/, const TrainingOptions& /*options*/) {
  throw InputError(kReason);
}

void compile_kernels(const Plan& /*plan*/, const TrainingOptions& /*options*/) {
  throw InputError(kReason);
}

std::unique_ptr<Backend> make_backend(const Plan& /*plan*/, const TrainingOptions& /*options*/) {
  throw InputError(kReason);
}

newton::NewtonBackend make_newton_backend(int /*device*/, bool /*eager*/) {
  throw InputError(kReason);
}

std::unique_ptr<newton::Residuals> make_checked_residuals(int /*device*/,
                                                          const newton::ResidualPlan& /*plan*/,
                                                          std::uint64_t /*seed*/) {
  throw InputError(kReason);
}

double select_points(int /*device*/, const Selection& /*selection*/) { throw InputError(kReason); }

double sgemm_gflops(int /*device*/) { throw InputError(kReason); }

bool factorize_qr(int /*device*/, MatrixView /*matrix*/) { throw InputError(kReason); }

std::shared_ptr<void> allocate(int /*device*/, std::size_t /*bytes*/) { throw InputError(kReason); }

void copy(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
  throw InputError(kReason);
}

}  // namespace biritz::cuda
