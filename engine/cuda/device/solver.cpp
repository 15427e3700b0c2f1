#include "engine/cuda/device/solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "engine/cuda/device/library.h"
#include "engine/newton/processor.h"

namespace biritz::cuda {
namespace {

const Library& cusolver() {
  static const Library kLibrary(fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR));
  return kLibrary;
}

void check_solver(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
}

}  // namespace

Solver::Solver(Runtime& runtime, cudaStream_t stream)
    : runtime_(runtime), info_(runtime.allocate(sizeof(int))) {
  cusolverDnHandle_t handle = nullptr;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnCreate)(&handle));
  handle_ = {handle, BIRITZ_IMPORT(cusolver(), cusolverDnDestroy)};
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnSetStream)(handle, stream));
}

bool Solver::potrf(const newton::Matrix& matrix) {
  const auto stride = static_cast<int>(matrix.stride);
  int count = 0;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnDpotrf_bufferSize)(
      handle_.get(), CUBLAS_FILL_MODE_LOWER, matrix.rows, matrix.data, stride, &count));
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnDpotrf)(handle_.get(), CUBLAS_FILL_MODE_LOWER,
                                                           matrix.rows, matrix.data, stride,
                                                           workspace(count), count, info()));
  return wait_for_info() == 0;
}

void Solver::geqrf(const newton::Matrix& matrix) {
  const auto stride = static_cast<int>(matrix.stride);
  int count = 0;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnDgeqrf_bufferSize)(
      handle_.get(), matrix.rows, matrix.columns, matrix.data, stride, &count));
  const Memory reflectors =
      runtime_.allocate(std::min(matrix.rows, matrix.columns) * sizeof(double));
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnDgeqrf)(
      handle_.get(), matrix.rows, matrix.columns, matrix.data, stride,
      static_cast<double*>(reflectors.get()), workspace(count), count, info()));
  wait_for_info();
}

double* Solver::workspace(int count) {
  if (count > workspace_count_) {
    workspace_ = runtime_.allocate(count * sizeof(double));
    workspace_count_ = count;
  }
  return static_cast<double*>(workspace_.get());
}

/// As in LAPACK, a negative number names a wrong argument, and a positive one a failed pivot.
int Solver::wait_for_info() {
  const int reported = runtime_.download<int>(info_, 1).front();
  if (reported < 0) check_solver(CUSOLVER_STATUS_INVALID_VALUE);
  return reported;
}

}  // namespace biritz::cuda
