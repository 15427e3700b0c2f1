#pragma once

#include "apps/library/output/report.h"
#include "apps/library/run/progress.h"
#include "apps/library/run/run_folder.h"

namespace biritz::app {

// The parts of `biritz solve` that the Python package calls too.

/// Solves with checkpoints, and writes every file of the run.
Report solve_into(const RunFolder& folder, const Problem& problem, const SolveOptions& options,
                  bool resume, ProgressDisplay& display, Console& console);

void warn_if_exact_disagrees(const Report& report, Console& console);

}  // namespace biritz::app
