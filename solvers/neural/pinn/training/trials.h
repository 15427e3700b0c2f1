#pragma once

#include <vector>

#include "solvers/neural/pinn/training/rounds.h"

namespace biritz::pinn {

/// Chooses how to start one window: it trains cheap starts for a few rounds, and keeps the best.
class Trials {
 public:
  Trials(const Problem& problem, Terms terms, double goal, Pace& pace);

  /// With the window before, if there is one, whose layout is tried first.
  [[nodiscard]] Fit first_fit(const Fit* before);
  /// Larger networks for a fit that has stalled: its own, or new ones if it has learned little.
  [[nodiscard]] Fit next_fit(const Fit& stalled);

 private:
  /// For the first window. It diverges only if every start does.
  [[nodiscard]] Fit fit_from_scratch() const;
  [[nodiscard]] Fit trained(Fit fit) const;
  /// From random parameters, or from those of a window before that has the same networks.
  [[nodiscard]] Fit trial(const Layout& layout, const std::vector<Scale>& scales, int level,
                          const Fit* before = nullptr) const;
  [[nodiscard]] Fit rescaled_trial(const Layout& layout, const Fit* before) const;
  /// Of `leader` and trials of these layouts.
  [[nodiscard]] Fit best_of(Fit leader, const std::vector<Layout>& layouts) const;
  [[nodiscard]] bool beats(const Fit& challenger, const Fit& leader) const;
  [[nodiscard]] std::uint64_t seed() const;

  const Problem& problem_;
  Terms terms_;
  double goal_;
  Pace& pace_;
};

}  // namespace biritz::pinn
