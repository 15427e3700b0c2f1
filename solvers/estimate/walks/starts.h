#pragma once

#include <cstdint>
#include <vector>

#include "engine/ranks/ranks.h"
#include "solvers/estimate/walks/residuals.h"
#include "solvers/estimate/walks/walker.h"

namespace biritz::walks {

/// The sum of weight·g(point) over them is on average the mean of g over the domain.
struct Starts {
  std::vector<double> points;
  std::vector<double> weights;
  std::vector<double> solution;  ///< See `ChainResiduals::solution`.
};

/// Weighted points, far more than walks can afford to start from.
///
/// In many dimensions most of the squared error can lie at one point in a thousand. The residual at
/// such a point, or the misfit on the boundary next to it, is large too, and costs no walk. So half
/// of the starts are picked by those, and the others evenly. The points are uniform, but in a box
/// some more follow the worst ones towards a corner or a peak.
class StartPool {
 public:
  StartPool(const Domain& domain, const Walker& walker, const ChainResiduals& residuals,
            std::int64_t size, int threads, const Ranks& ranks);

  [[nodiscard]] double mean_square_of_solution() const;
  /// A likely point may be picked more than once.
  [[nodiscard]] Starts pick(std::int64_t count) const;

 private:
  /// Appends to the points and to what is known at them.
  void examine(const std::vector<double>& points, const Walker& walker,
               const ChainResiduals& residuals, int threads, const Ranks& ranks);
  /// The worst few of the points from `first` on.
  [[nodiscard]] std::vector<double> worst_points(std::int64_t first) const;
  /// By residual and by misfit. Its mean over the domain is 1.
  [[nodiscard]] std::vector<double> badness() const;

  int dimension_;
  std::vector<double> points_;
  std::vector<double> weights_;  ///< As in `Starts`.
  std::vector<double> solution_;
  std::vector<double> squared_residuals_;
  std::vector<double> squared_misfits_;
};

}  // namespace biritz::walks
