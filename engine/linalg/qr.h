#pragma once

#include <functional>

#include "engine/device.h"
#include "engine/linalg/matrix.h"

namespace biritz {

inline double qr_operations(double rows, double columns) { return 2 * rows * columns * columns; }

/// Where large fits may run, and where they did.
struct FitPlace {
  Device device;
  Notify on_note;
  Device used;  ///< The last GPU that has done a factorisation, or else the CPU.
};

/// Neighbouring columns of a matrix, which are computed when they are needed.
struct ColumnBlock {
  int count = 0;
  /// Adds them to the first rows of a matrix, from this column on.
  std::function<void(Matrix&, int)> add;
  int group = 0;  ///< For `fit_by_groups`.
};

/// Adds them all to the first rows and columns of a matrix.
void add_blocks(std::span<const ColumnBlock> blocks, Matrix& matrix);

/// Minimises |Ax − b| for each column b of `sides`. Each unknown is held back by 10⁻¹⁴ of its
/// column's norm, or of `least_norm` if that is more, so the columns need not be independent. A
/// small fit needs no `place`.
Matrix fit_columns(std::span<const ColumnBlock> blocks, const Matrix& sides, FitPlace* place,
                   double least_norm = 0);
/// The same where `system` is A followed by `sides` columns b.
Matrix fit_columns(const Matrix& system, int sides, FitPlace* place, double least_norm = 0);

}  // namespace biritz
