#pragma once

#include <span>

#include "solvers/fields/output_fields.h"

namespace biritz {

/// Appends, for further points, the least and the greatest of each column over the load cases. A
/// value is withheld where that of any case is. `envelope` may be empty at first.
void append_envelope(std::span<const Columns> cases, Columns& envelope);

}  // namespace biritz
