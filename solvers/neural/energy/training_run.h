#pragma once

#include "solvers/neural/network_method.h"

namespace biritz {

/// The method as the paper has it: Adam on a Ritz energy.
Method by_adam(NetworkMethod method);

/// Its training, with periodic tests and checkpoints. A run that reaches its last step is left as
/// `converged`, and is yet to be judged.
void train_ritz(const Problem& problem, NetworkMethod method, Run& run);

}  // namespace biritz
