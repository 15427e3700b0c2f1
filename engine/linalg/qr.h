#pragma once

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

/// Minimises |Ax − b| for each b, where `system` is A followed by `sides` columns b. Each unknown
/// is held back by 10⁻¹⁴ of its column's norm, or of `least_norm` if that is more, so the columns
/// need not be independent. A small fit needs no `place`.
Matrix fit_columns(Matrix system, int sides, FitPlace* place, double least_norm = 0);

}  // namespace biritz
