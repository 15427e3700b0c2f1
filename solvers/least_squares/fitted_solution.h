#pragma once

#include <utility>

#include "solvers/least_squares/scaled_problem.h"
#include "solvers/solution.h"

namespace biritz::lsq {

/// A field in the user's units. Its archive holds the neurons themselves, so it does not depend on
/// the rules that placed them.
class FittedSolution final : public Solution {
 public:
  FittedSolution(const Frame& frame, const Operator& equation, Field field)
      : frame_(frame), equation_(equation), field_(std::move(field)) {}
  /// Throws InputError if the contents do not fit together.
  FittedSolution(int dimension, const Archive& archive);

  /// In scaled coordinates.
  [[nodiscard]] const Field& field() const { return field_; }

  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const override;
  [[nodiscard]] Archive archive() const override;

 private:
  Frame frame_;
  Operator equation_;
  Field field_;
};

}  // namespace biritz::lsq
