#pragma once

#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "solvers/neural/energy/ritz_problem.h"

// Ritz energies, divided by |Ω|. The engine derives their gradients.
namespace biritz {

/// For (−Δ)^m u = f, split into m Poisson problems with one network each. The paper's coupled
/// method is m = 2: −Δw = f and −Δu = w. From there on it needs Navier conditions.
Loss coupled_energy(const std::vector<Network>& chain, const RitzProblem& problem);

/// For Δ²u = f with Navier or clamped conditions.
Loss direct_energy(const Network& u, const RitzProblem& problem);

}  // namespace biritz
