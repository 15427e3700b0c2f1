#pragma once

#include <cstddef>

#include "kernels/math/ops.h"
#include "kernels/math/philox.h"

// The vectorised leaves of the interpreter and the sampler. A row has one fp64 number a point.
namespace biritz::cpu {

/// An arithmetic operation on `count` points. It does not read operands that it does not take.
using RowOperation = void (*)(const double* a, const double* b, const double* c, double* result,
                              int count);
RowOperation row_operation(Op op);

/// Random numbers 4·group … 4·group + 3 of each point, as four rows that lie `stride` apart.
void draw_uniforms(Draw draw, const unsigned* points, const unsigned* attempts, int count,
                   unsigned group, double* rows, std::ptrdiff_t stride);

}  // namespace biritz::cpu
