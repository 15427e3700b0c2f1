#pragma once

#include "engine/linalg/qr.h"

namespace biritz {

/// A·x, in full precision.
using ExactProduct = std::function<std::vector<double>(std::span<const double>)>;

/// Minimises |Ax − b| as `fit_columns` does, with a ridge of 10⁻¹¹, where the rows and columns fall
/// into many groups. A group's columns may depend on each other but not on the others', and should
/// be of low rank on most of the others' rows. The time then grows with the number of A's entries.
///
/// Gives nothing if the iteration does not converge. The bits do not depend on the threads.
std::optional<Matrix> fit_by_groups(std::span<const ColumnBlock> blocks,
                                    std::span<const int> row_groups, const Matrix& sides,
                                    const ExactProduct& product);

}  // namespace biritz
