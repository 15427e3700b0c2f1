#pragma once

#include "apps/library/output/figures.h"

namespace biritz::app {

/// Writes the VTK file and the pictures of a finished run. Returns those, and the problem's.
/// Of several load cases, they show the `leading_case`.
std::vector<Picture> write_solution_files(const Report& whole, const RunFolder& folder,
                                          int threads);

/// One of those pictures, by its field's name or its file's stem, or for no name the first. Throws
/// InputError if the problem has none such.
Canvas draw_by_name(const Report& whole, const std::string& name, int threads);

}  // namespace biritz::app
