#pragma once

#include <optional>
#include <vector>

#include "solvers/run/method.h"

namespace biritz {

/// The keys of `solver` that only Adam's methods have. What the file leaves out is empty.
struct AdamSettings {
  std::optional<bool> spreads_points;  ///< Along a Sobol sequence, and otherwise at random.

  std::optional<double> learning_rate;
  std::optional<double> warmup;  ///< The first part of the run, over which the rate rises from 0.
  std::optional<double> learning_rate_decay;  ///< The last rate of the run over the first.
  std::optional<double> averaging;  ///< The last part of the run, whose weights are averaged.
  std::optional<double> beta1;
  std::optional<double> beta2;
  std::optional<double> epsilon;

  std::optional<double> penalty;  ///< γ₀
  /// γ is γ₀·factors[0] at first, and γ₀·factors[i + 1] from the fraction stages[i] of the run on.
  /// Either both are set, with one more factor than stages, or neither is.
  std::optional<std::vector<double>> penalty_factors;
  std::optional<std::vector<double>> penalty_stages;
  /// Further factors on γ in the direct methods, for the misfits of u and of Δu.
  std::optional<double> value_weight;
  std::optional<double> laplacian_weight;
};

AdamSettings read_adam_settings(const JsonField& solver, ValueReader& values);

}  // namespace biritz
