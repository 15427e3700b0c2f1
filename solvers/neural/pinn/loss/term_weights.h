#pragma once

#include <vector>

#include "solvers/neural/pinn/ansatz/window.h"
#include "solvers/neural/pinn/loss/terms.h"

namespace biritz::pinn {

/// A weight for each term's mean square, which puts it in units of the relative error that it
/// stands for: a change of the parameters then moves each weighted residual about as far as it
/// moves the scaled fields. So no unit matters, and a derivative counts for less as the networks
/// sharpen.
///
/// A term that is built in has the weight 0.
std::vector<double> weigh_terms(const Problem& problem, const Terms& terms, const Window& window,
                                int threads);

bool holds_by_construction(const LossTerm& term, const Layout& layout);

}  // namespace biritz::pinn
