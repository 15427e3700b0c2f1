#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

struct Mode {
  double value = 0;  ///< The frequency in cycles per unit of time, or the load factor.
  std::optional<double> estimated_error;  ///< Of the value, and relative to it.
  std::shared_ptr<const Solution> shape;  ///< Its greatest deflection is 1.
};

/// The answer to a problem that has an `analysis`.
class ModalSolution final : public Solution {
 public:
  /// At least one, in rising order.
  explicit ModalSolution(std::vector<Mode> modes) : modes_(std::move(modes)) {}
  /// Throws InputError if the contents do not fit together.
  ModalSolution(const Problem& problem, const Archive& archive);

  [[nodiscard]] const std::vector<Mode>& modes() const { return modes_; }

  /// Of the first mode.
  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const override {
    return modes_.front().shape->evaluate(points, request, threads);
  }
  [[nodiscard]] Archive archive() const override;

 private:
  std::vector<Mode> modes_;
};

/// Throws std::bad_cast unless the solution's problem has an `analysis`.
inline const std::vector<Mode>& modes_of(const Solution& solution) {
  return dynamic_cast<const ModalSolution&>(solution).modes();
}

}  // namespace biritz
