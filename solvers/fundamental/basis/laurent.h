#pragma once

#include <span>
#include <vector>

#include "solvers/fundamental/basis/sources.h"

namespace biritz::fundamental {

/// The jets of one term of a `LaurentSeries`. Its neurons are those of a pole, with (radius/y) to
/// this power in the place of 1/y.
void laurent_jets(const Position& centre, double radius, int power,
                  std::span<const Position> points, std::span<SourceJets> jets);

/// The powers 1, 2, … about the centre of a round hole, with no foundation. They do the work of a
/// ring of poles with about a third of the unknowns.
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
  template <int order>
  void add_to_order(std::span<const Position> points, std::span<Jet> jets) const;

  int width_;
  Position centre_;
  double radius_;
  std::vector<double> coefficients_;
};

}  // namespace biritz::fundamental
