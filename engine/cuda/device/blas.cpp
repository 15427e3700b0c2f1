#include "engine/cuda/device/blas.h"

#include <fmt/format.h>

#include "engine/cuda/device/handle_pool.h"
#include "engine/cuda/device/library.h"
#include "engine/error.h"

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
  throw DeviceFailure(
      fmt::format("cuBLAS failed: {}", BIRITZ_IMPORT(cublas(), cublasGetStatusString)(status)));
}

template <class View>
cublasOperation_t form(const View& view) {
  return view.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/// cuBLAS is column-major, so it sees every matrix transposed, and computes resultᵀ = rightᵀ·leftᵀ.
template <class T, class Function>
void call_gemm(Function function, cublasHandle_t handle, const Gemm& product) {
  const T alpha = 1;
  const T beta = product.add ? 1 : 0;
  check_blas(function(handle, form(product.right), form(product.left), product.columns,
                      product.rows, product.depth, &alpha,
                      static_cast<const T*>(product.right.numbers), product.right.row_stride,
                      static_cast<const T*>(product.left.numbers), product.left.row_stride, &beta,
                      static_cast<T*>(product.result.numbers), product.result.row_stride));
}

cublasHandle_t create_blas() {
  cublasHandle_t handle = nullptr;
  check_blas(BIRITZ_IMPORT(cublas(), cublasCreate)(&handle));
  return handle;
}

}  // namespace

Blas::Blas(Runtime& runtime, CUstream stream)
    : workspace_(runtime.allocate(kWorkspaceBytes)),
      handle_(borrow_handle<cublasContext>(runtime.device(), create_blas)) {
  // Setting the stream resets the workspace, so it comes first. The default math mode has no TF32.
  check_blas(BIRITZ_IMPORT(cublas(), cublasSetStream)(handle_.get(), stream));
  check_blas(BIRITZ_IMPORT(cublas(), cublasSetWorkspace)(handle_.get(), workspace_.get(),
                                                         kWorkspaceBytes));
}

void Blas::gemm(const Gemm& product) const {
  if (product.type == DataType::fp32) {
    call_gemm<float>(BIRITZ_IMPORT(cublas(), cublasSgemm), handle_.get(), product);
  } else {
    call_gemm<double>(BIRITZ_IMPORT(cublas(), cublasDgemm), handle_.get(), product);
  }
}

void Blas::gemv(const MatrixView& matrix, const double* column, double* result, bool add) const {
  const double alpha = 1;
  const double beta = add ? 1 : 0;
  check_blas(BIRITZ_IMPORT(cublas(), cublasDgemv)(
      handle_.get(), form(matrix), matrix.rows, matrix.columns, &alpha, matrix.data,
      static_cast<int>(matrix.stride), column, 1, &beta, result, 1));
}

void Blas::syrk(const MatrixView& factor, const MatrixView& result, bool add) const {
  const double alpha = 1;
  const double beta = add ? 1 : 0;
  check_blas(BIRITZ_IMPORT(cublas(), cublasDsyrk)(
      handle_.get(), CUBLAS_FILL_MODE_LOWER, form(factor), result.rows,
      factor.transposed ? factor.rows : factor.columns, &alpha, factor.data,
      static_cast<int>(factor.stride), &beta, result.data, static_cast<int>(result.stride)));
}

void Blas::trsv(const MatrixView& triangle, double* column) const {
  check_blas(BIRITZ_IMPORT(cublas(), cublasDtrsv)(
      handle_.get(), CUBLAS_FILL_MODE_LOWER, form(triangle), CUBLAS_DIAG_NON_UNIT, triangle.rows,
      triangle.data, static_cast<int>(triangle.stride), column, 1));
}

}  // namespace biritz::cuda
