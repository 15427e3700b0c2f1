#include "engine/cuda/device/solver.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/cuda/device/handle_pool.h"
#include "engine/cuda/device/library.h"
#include "engine/error.h"

namespace biritz::cuda {
namespace {

const Library& cusolver() {
  static const Library kLibrary(fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR));
  return kLibrary;
}

void check_solver(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw DeviceFailure(fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
}

cusolverDnHandle_t create_solver() {
  cusolverDnHandle_t handle = nullptr;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnCreate)(&handle));
  return handle;
}

}  // namespace

Solver::Solver(Runtime& runtime, CUstream stream)
    : runtime_(runtime),
      info_(runtime.allocate(sizeof(int))),
      handle_(borrow_handle<cusolverDnContext>(runtime.device(), create_solver)) {
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnSetStream)(handle_.get(), stream));
  cusolverDnParams_t defaults = nullptr;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnCreateParams)(&defaults));
  defaults_ = {defaults, BIRITZ_IMPORT(cusolver(), cusolverDnDestroyParams)};
}

bool Solver::potrf(const MatrixView& matrix) {
  factorize(BIRITZ_IMPORT(cusolver(), cusolverDnXpotrf_bufferSize),
            BIRITZ_IMPORT(cusolver(), cusolverDnXpotrf), CUBLAS_FILL_MODE_LOWER, matrix.rows,
            CUDA_R_64F, matrix.data, matrix.stride);
  return wait_for_info() == 0;
}

void Solver::geqrf(const MatrixView& matrix) {
  const Memory reflectors =
      runtime_.allocate(std::min(matrix.rows, matrix.columns) * sizeof(double));
  factorize(BIRITZ_IMPORT(cusolver(), cusolverDnXgeqrf_bufferSize),
            BIRITZ_IMPORT(cusolver(), cusolverDnXgeqrf), matrix.rows, matrix.columns, CUDA_R_64F,
            matrix.data, matrix.stride, CUDA_R_64F, reflectors.get());
  wait_for_info();
}

template <class Measure, class Run, class... Operands>
void Solver::factorize(Measure measure, Run run, Operands... operands) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check_solver(
      measure(handle_.get(), defaults_.get(), operands..., CUDA_R_64F, &device_bytes, &host_bytes));
  if (device_bytes > workspace_bytes_) {
    workspace_ = runtime_.allocate(device_bytes);
    workspace_bytes_ = device_bytes;
  }
  host_workspace_.resize(host_bytes);
  check_solver(run(handle_.get(), defaults_.get(), operands..., CUDA_R_64F, workspace_.get(),
                   device_bytes, host_workspace_.data(), host_bytes,
                   static_cast<int*>(info_.get())));
}

/// As in LAPACK, a negative number names a wrong argument, and a positive one a failed pivot.
int Solver::wait_for_info() {
  const int reported = runtime_.download<int>(info_, 1).front();
  if (reported < 0) check_solver(CUSOLVER_STATUS_INVALID_VALUE);
  return reported;
}

}  // namespace biritz::cuda
