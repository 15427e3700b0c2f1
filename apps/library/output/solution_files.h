#pragma once

#include "apps/library/output/figures.h"

namespace biritz::app {

/// Writes the VTK file and the pictures of a finished run. Returns those, and one of the domain.
std::vector<Picture> write_solution_files(const Report& report, const RunFolder& folder,
                                          int threads);

/// One of those pictures, by its field's name or its file's stem, or for no name the first. Throws
/// InputError if the problem has none such.
Canvas draw_by_name(const Report& report, const std::string& name, int threads);

}  // namespace biritz::app
