#include "engine/cuda/device/blas.h"

#include <fmt/format.h>

#include <stdexcept>

#include "engine/cuda/device/library.h"

namespace biritz::cuda {
namespace {

/// What the cuBLAS manual recommends for Hopper.
constexpr std::size_t kWorkspaceBytes = 32 << 20;

const Library& cublas() {
  static const Library kLibrary(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR));
  return kLibrary;
}

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("cuBLAS failed: {}", BIRITZ_IMPORT(cublas(), cublasGetStatusString)(status)));
}

/// cuBLAS is column-major, so it sees every matrix transposed, and computes resultᵀ = rightᵀ·leftᵀ.
template <class T, class Function>
void call_gemm(Function function, cublasHandle_t handle, const Gemm& product) {
  const auto form = [](const MatrixView& view) {
    return view.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const T alpha = 1;
  const T beta = product.add ? 1 : 0;
  check_blas(function(handle, form(product.right), form(product.left), product.columns,
                      product.rows, product.depth, &alpha,
                      static_cast<const T*>(product.right.numbers), product.right.row_stride,
                      static_cast<const T*>(product.left.numbers), product.left.row_stride, &beta,
                      static_cast<T*>(product.result.numbers), product.result.row_stride));
}

}  // namespace

Blas::Blas(Runtime& runtime, cudaStream_t stream) : workspace_(runtime.allocate(kWorkspaceBytes)) {
  cublasHandle_t handle = nullptr;
  check_blas(BIRITZ_IMPORT(cublas(), cublasCreate)(&handle));
  handle_ = {handle, BIRITZ_IMPORT(cublas(), cublasDestroy)};
  // Setting the stream resets the workspace, so it comes first. The default math mode has no TF32.
  check_blas(BIRITZ_IMPORT(cublas(), cublasSetStream)(handle, stream));
  check_blas(
      BIRITZ_IMPORT(cublas(), cublasSetWorkspace)(handle, workspace_.get(), kWorkspaceBytes));
}

void Blas::gemm(const Gemm& product) const {
  static const auto kSingle = BIRITZ_IMPORT(cublas(), cublasSgemm);
  static const auto kDouble = BIRITZ_IMPORT(cublas(), cublasDgemm);
  if (product.type == DataType::fp32) {
    call_gemm<float>(kSingle, handle_.get(), product);
  } else {
    call_gemm<double>(kDouble, handle_.get(), product);
  }
}

}  // namespace biritz::cuda
