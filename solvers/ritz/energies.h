#pragma once

#include "engine/loss.h"
#include "engine/network.h"
#include "solvers/ritz/scaled_problem.h"

// Ritz energies, divided by |Ω|. The engine derives their gradients.
namespace biritz {

/// For −Δu = f.
Loss poisson_energy(const Network& u, const ScaledProblem& problem);

/// For Δ²u = f with Navier conditions, split into −Δw = f and −Δu = w.
Loss coupled_energy(const Network& u, const Network& w, const ScaledProblem& problem);

/// For Δ²u = f with Navier or clamped conditions.
Loss direct_energy(const Network& u, const ScaledProblem& problem);

}  // namespace biritz
