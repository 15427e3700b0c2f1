#pragma once

#include "engine/linalg/algebra.h"

// Dense algebra, cut into tiles that one thread each works through, mostly with OpenBLAS. Its own
// threads spin until all have arrived, which stalls them on a busy machine. The tiles, and so the
// bits, depend on the sizes and on `threads` alone. `threads` is as in `resolve_threads`.
namespace biritz::cpu {

/// result = left · right, or with `add`, result += left · right.
void multiply(MatrixView left, MatrixView right, MatrixView result, bool add, int threads);

/// The same for the lower triangle of factor · factorᵀ.
void multiply_by_transpose(MatrixView factor, MatrixView result, bool add, int threads);

/// Replaces the lower triangle with its Cholesky factor. False if it is not positive definite.
bool factorize_cholesky(MatrixView matrix, int threads);

/// Replaces `sides` with the solutions for the matrix whose Cholesky factor this is.
void solve_cholesky(MatrixView factor, MatrixView sides, int threads);

/// Replaces `sides` with the solutions for the upper triangle of `triangle`.
void solve_upper(MatrixView triangle, MatrixView sides, int threads);

}  // namespace biritz::cpu
