#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/ranks/ranks.h"
#include "solvers/neural/pinn/training/fit.h"

namespace biritz::pinn {

/// Chooses the spans of the windows, as an integrator chooses its steps. Two windows cost twice as
/// much as one and larger networks cost more, but a cut helps only where the fields move in time.
class Marching {
 public:
  Marching(const Problem& problem, Ranks ranks);

  [[nodiscard]] double first_length() const;
  /// The one after `windows` others that end at `start`. It has about this length.
  [[nodiscard]] Span next_span(double start, double length, std::size_t windows) const;
  /// Whether windows of this length get nowhere, as before a blow-up.
  [[nodiscard]] bool has_ground_to_a_halt(double start, double length) const;
  /// For the window after one whose turn is over.
  [[nodiscard]] double length_after(const Fit& fit) const;

  /// For a fresh start on a shorter span, if the fit has failed to find the solution's shape and a
  /// cut may help.
  [[nodiscard]] std::optional<double> length_to_retry(const Fit& fit) const;
  /// Two windows that start from its weights, if a fit that has stalled is better cut than grown.
  /// Only the first keeps initial values that are built in.
  [[nodiscard]] std::optional<std::array<Fit, 2>> halves(const Fit& fit) const;

 private:
  /// `Variation::activity`, less in many dimensions. 0 if the window may not be cut.
  [[nodiscard]] double activity(const Fit& fit) const;

  const Problem& problem_;
  Ranks ranks_;
  Span whole_;
  std::optional<int> given_windows_;
  std::vector<double> stops_;  ///< No window reaches across these times. The last is the end.
};

}  // namespace biritz::pinn
