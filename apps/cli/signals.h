#pragma once

#include "solvers/run/options.h"

namespace biritz::app {

constexpr int kExitInterrupted = 130;

/// From now on Ctrl-C, SIGTERM, SIGUSR1 and a hang-up only ask the run to stop, so that it can
/// save. Asking again some seconds later ends the program at once.
void catch_stop_signals();

bool stop_requested();

/// For `SolveOptions::on_progress`.
inline bool until_signal(const Progress& /*progress*/) { return !stop_requested(); }

}  // namespace biritz::app
