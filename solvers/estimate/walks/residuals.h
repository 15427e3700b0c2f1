#pragma once

#include <span>
#include <vector>

#include "engine/evaluator.h"
#include "solvers/estimate/walks/walker.h"
#include "solvers/neural/scaling.h"

namespace biritz::walks {

/// What drives the errors e_k of a chain of networks: −Δe_k = factor_of_next·e_(k+1) + residual,
/// with the networks' misfits as boundary data. The e_k are in the networks' units, and all lengths
/// in the problem's own. Data that are not finite, as at the tip of a corner, count as met.
class ChainResiduals {
 public:
  ChainResiduals(const Problem& problem, Scaling scaling, const Weights& chain, double thickness);

  [[nodiscard]] int order() const { return static_cast<int>(links_.size()); }
  [[nodiscard]] double factor_of_next(int link) const { return links_[link].factor_of_next; }
  /// How much of a smooth error in this link passes on to the first, where −Δ has this eigenvalue.
  [[nodiscard]] double reach_of(int link, double eigenvalue) const;

  /// The first network's u over `Scaling::size`.
  [[nodiscard]] std::vector<double> solution(std::span<const double> points) const;
  [[nodiscard]] std::vector<double> inside(int link, std::span<const double> points) const;
  /// The data that `Trail` asks for at its feet.
  [[nodiscard]] std::vector<double> on_boundary(int link, const Trail& trail) const;

 private:
  struct LinkResiduals {
    double factor_of_next;
    Evaluator left_side;  ///< Δv_k + factor_of_next·v_(k+1).
    Evaluator source;
    Evaluator trace;   ///< v_k, and its gradient if a condition needs that.
    Evaluator misfit;  ///< Of a row that `on_boundary` makes.
  };

  [[nodiscard]] std::vector<double> to_scaled(std::span<const double> points) const;

  int dimension_;
  Scaling scaling_;
  Evaluator solution_;
  std::vector<LinkResiduals> links_;
};

}  // namespace biritz::walks
