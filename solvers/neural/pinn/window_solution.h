#pragma once

#include <memory>
#include <vector>

#include "solvers/neural/pinn/ansatz/window.h"

namespace biritz::pinn {

/// The fields and the trained constants, window after window. The first and the last also serve
/// any time outside the problem's.
class WindowSolution final : public Solution {
 public:
  static constexpr const char* kKind = "windows";

  WindowSolution(const Problem& problem, std::vector<Window> windows);
  /// Throws InputError if the arrays do not make windows of this problem.
  static std::shared_ptr<const Solution> restore(const Problem& problem, const Archive& archive);

  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const override;
  [[nodiscard]] std::vector<double> values_of(const ExprVector& expressions,
                                              std::span<const double> points,
                                              int threads) const override;
  [[nodiscard]] std::optional<double> early_end() const override;
  [[nodiscard]] Archive archive() const override;

 private:
  Pde pde_;
  std::vector<Window> windows_;
  std::vector<TimeWindow> expressed_;
};

}  // namespace biritz::pinn
