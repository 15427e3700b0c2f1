#pragma once

#include "engine/newton/processor.h"

// Dense algebra, cut into tiles that OpenBLAS works through on one thread each. Its own threads
// spin until all have arrived, which stalls them on a busy machine. The tiles, and so the bits,
// depend on the sizes and on `threads` alone. `threads` is as in `resolve_threads`.
namespace biritz::cpu {

/// result = left · right, or with `add`, result += left · right.
void multiply(newton::Matrix left, newton::Matrix right, newton::Matrix result, bool add,
              int threads);

/// The same for the lower triangle of factor · factorᵀ.
void multiply_by_transpose(newton::Matrix factor, newton::Matrix result, bool add, int threads);

/// Replaces the lower triangle with its Cholesky factor. False if it is not positive definite.
bool factorize_cholesky(newton::Matrix matrix, int threads);

/// Replaces `sides` with the solutions for the upper triangle of `triangle`.
void solve_upper(newton::Matrix triangle, newton::Matrix sides, int threads);

}  // namespace biritz::cpu
