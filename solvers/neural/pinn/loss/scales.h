#pragma once

#include <span>
#include <vector>

#include "solvers/neural/pinn/ansatz/window.h"
#include "solvers/neural/pinn/loss/terms.h"

namespace biritz::pinn {

/// The scales of the fields and the trained constants, from the problem alone. A field is as large
/// as its conditions make it, or as it must be to balance the rest of its equation. Terms that
/// join a window `before` need how its fields vary.
std::vector<Scale> expected_scales(const Problem& problem, const Terms& terms,
                                   std::span<const Scale> before = {});

/// How the fields of an answer vary over a span.
struct Variation {
  std::vector<Scale> fields;  ///< The mean and the standard deviation of each.
  /// The most that a field moves in the span, in its own standard deviations.
  double activity = 0;
};

Variation measure_variation(const Problem& problem, const Window& window);

}  // namespace biritz::pinn
