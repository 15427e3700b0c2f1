#pragma once

#include "engine/newton/processor.h"

// The routines of these names in `cuda::Runtime`. They touch only the entries that cuBLAS and
// cuSOLVER would.
namespace biritz::emulator {

void gemv(const newton::Matrix& matrix, const double* column, double* result, bool add);
void syrk(const newton::Matrix& factor, const newton::Matrix& result, bool add);
void trsv(const newton::Matrix& triangle, double* column);
bool potrf(const newton::Matrix& matrix);

}  // namespace biritz::emulator
