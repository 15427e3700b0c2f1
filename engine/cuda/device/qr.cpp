#include <cusolverDn.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "engine/cuda/cuda.h"
#include "engine/cuda/device/library.h"
#include "engine/cuda/device/status.h"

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

template <class T>
std::unique_ptr<T, void (*)(void*)> device_array(int device, std::size_t count) {
  return {static_cast<T*>(allocate(device, count * sizeof(T))), release};
}

}  // namespace

bool factorize_qr(int device, int rows, int columns, double* matrix) {
  const std::size_t count = static_cast<std::size_t>(rows) * columns;
  const std::size_t bytes = count * sizeof(double);
  check(cudaSetDevice(device), "use the GPU");
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &all_bytes), "describe the GPU");
  // This interface counts in 32 bits. Its workspace is allowed as much again as the matrix.
  if (count > std::numeric_limits<int>::max() || 2 * bytes > free_bytes) return false;

  cusolverDnHandle_t created = nullptr;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnCreate)(&created));
  const std::shared_ptr<cusolverDnContext> handle(created,
                                                  BIRITZ_IMPORT(cusolver(), cusolverDnDestroy));
  const auto entries = device_array<double>(device, count);
  copy(entries.get(), matrix, bytes);
  int work_size = 0;
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnDgeqrf_bufferSize)(
      created, rows, columns, entries.get(), rows, &work_size));
  const auto work = device_array<double>(device, work_size);
  const auto reflectors = device_array<double>(device, std::min(rows, columns));
  const auto verdict = device_array<int>(device, 1);
  check_solver(BIRITZ_IMPORT(cusolver(), cusolverDnDgeqrf)(created, rows, columns, entries.get(),
                                                           rows, reflectors.get(), work.get(),
                                                           work_size, verdict.get()));
  // The handle uses the default stream, so these copies wait for it.
  int bad_argument = 0;
  copy(&bad_argument, verdict.get(), sizeof(int));
  if (bad_argument != 0) check_solver(CUSOLVER_STATUS_INVALID_VALUE);
  copy(matrix, entries.get(), bytes);
  return true;
}

}  // namespace biritz::cuda
