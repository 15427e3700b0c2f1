#pragma once

#include <memory>
#include <span>

#include "solvers/fundamental/basis/series.h"
#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// A grid round the domain. The load is kept on the domain and faded out beyond it, so that its
/// sine series converges as fast as its own smoothness allows.
class SineGrid {
 public:
  SineGrid(const NormalizedProblem& scaled, int most_modes);

  [[nodiscard]] double spacing() const { return spacing_; }
  [[nodiscard]] std::shared_ptr<Series> fit(const Expr& load) const;

 private:
  [[nodiscard]] double place(int axis, int index) const;
  [[nodiscard]] Matrix sines(int axis) const;
  [[nodiscard]] Matrix blur(int axis) const;
  [[nodiscard]] Matrix window(std::span<const Position> points) const;

  const NormalizedProblem& scaled_;
  SeriesBasis basis_{.kind = SeriesBasis::Kind::sine};
  double spacing_;
};

}  // namespace biritz::fundamental
