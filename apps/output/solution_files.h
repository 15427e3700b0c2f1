#pragma once

#include "apps/output/report.h"
#include "apps/run/run_folder.h"

namespace biritz::app {

/// Writes the VTK file and the pictures of a finished run.
void write_solution_files(const Report& report, const RunFolder& folder, int threads);

}  // namespace biritz::app
