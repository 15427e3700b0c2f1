#pragma once

#include <span>
#include <vector>

#include "solvers/fundamental/basis/sources.h"

namespace biritz::fundamental {

/// The neurons of a pole, with the powers 1, 2, … of radius/y in the place of 1/y, about the centre
/// of a round hole with no foundation. They do the work of a ring of poles with about a third of
/// the unknowns.
class LaurentSeries final : public Term {
 public:
  static constexpr std::string_view kName = "laurent";

  /// `coefficients` holds those of each power in turn.
  LaurentSeries(const Operator& equation, const Position& centre, double radius,
                std::span<const double> coefficients);
  LaurentSeries(const Operator& equation, Unpacker& numbers);

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override;
  [[nodiscard]] bool is_homogeneous() const override { return true; }
  [[nodiscard]] std::string_view name() const override { return kName; }
  [[nodiscard]] std::vector<double> pack() const override;

 private:
  int width_;
  Position centre_;
  double radius_;
  std::vector<double> coefficients_;
};

}  // namespace biritz::fundamental
