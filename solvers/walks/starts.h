#pragma once

#include <cstdint>
#include <vector>

#include "engine/ranks/ranks.h"
#include "solvers/walks/residuals.h"
#include "solvers/walks/walker.h"

namespace biritz::walks {

/// The sum of weight·g(point) over them is on average the mean of g over the domain.
struct Starts {
  std::vector<double> points;
  std::vector<double> weights;
  std::vector<double> solution;  ///< See `ChainResiduals::solution`.
};

/// Uniform points, far more than walks can afford to start from.
///
/// In many dimensions most of the squared error can lie at one point in a thousand. The residual at
/// such a point, or the misfit on the boundary next to it, is large too, and costs no walk. So half
/// of the starts are picked by those, and the others evenly.
class StartPool {
 public:
  StartPool(const Domain& domain, const Walker& walker, const ChainResiduals& residuals,
            std::int64_t size, int threads, const Ranks& ranks);

  [[nodiscard]] double mean_square_of_solution() const;
  /// A likely point may be picked more than once.
  [[nodiscard]] Starts pick(std::int64_t count) const;

 private:
  int dimension_;
  std::vector<double> points_;
  std::vector<double> solution_;
  std::vector<double> chances_;  ///< They add up to 1.
};

}  // namespace biritz::walks
