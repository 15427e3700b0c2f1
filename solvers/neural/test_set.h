#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

/// Fixed points of the domain, whatever the seed, on which errors are measured. Row-major.
std::vector<double> test_points(const Problem& problem);

/// Those points, with the values of `exact`.
class TestSet {
 public:
  explicit TestSet(const Problem& problem);

  /// Throws InputError if one would not fit in memory.
  static void check_size(const Problem& problem);

  [[nodiscard]] std::vector<double> values_of(const Solution& solution, int threads) const;
  /// The paper's REL. It needs `exact`.
  [[nodiscard]] std::optional<double> rel(const Solution& solution, int threads) const;

 private:
  std::vector<double> points_;
  std::vector<double> exact_;
};

}  // namespace biritz
