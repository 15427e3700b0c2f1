#pragma once

#include <array>
#include <utility>
#include <vector>

#include "solvers/fundamental/basis/expansion.h"

namespace biritz::fundamental {

/// A function of one coordinate that is a Taylor series on each span.
class Spline final : public Term {
 public:
  static constexpr std::string_view kName = "spline";
  static constexpr int kTerms = 20;

  struct Span {
    double start = 0;
    std::array<double, kTerms> coefficients{};

    /// To the third derivative.
    [[nodiscard]] Jet jet_at(double x) const;
  };

  /// In ascending order. The first and the last have no outer end.
  explicit Spline(std::vector<Span> spans) : spans_(std::move(spans)) {}
  Spline(const Operator& equation, Unpacker& numbers);

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override;
  [[nodiscard]] std::string_view name() const override { return kName; }
  [[nodiscard]] std::vector<double> pack() const override;

 private:
  std::vector<Span> spans_;
};

}  // namespace biritz::fundamental
