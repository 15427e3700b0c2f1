#pragma once

#include <vector>

#include "engine/linalg/matrix.h"
#include "solvers/fundamental/basis/expansion.h"
#include "solvers/fundamental/basis/radial.h"
#include "solvers/geometry/curve.h"

namespace biritz::fundamental {

/// Σ coefficients(i, j)·XⁱYʲ over i + j ≤ degree, where (X, Y) = (point − centre)/radius.
struct PlanePolynomial {
  Vec2 centre;
  double radius = 1;
  Matrix coefficients;  ///< Square.

  struct Value {
    double value = 0;
    Vec2 gradient;
  };

  [[nodiscard]] int degree() const { return coefficients.rows() - 1; }
  [[nodiscard]] Value at(Vec2 point) const;
  [[nodiscard]] PlanePolynomial laplacian() const;
};

/// The deflection of an endless plate under a polynomial load g on a region. By Green's identity it
/// is Σⱼ ∮ (Δʲg ∂m/∂n − m ∂Δʲg/∂n) ds along the rim, where m is the next of the `RadialKernels`
/// each time. Those are smooth enough for quadrature right up to the rim.
class Patch final : public Term {
 public:
  static constexpr std::string_view kName = "patch";
  static constexpr int kHighestDegree = 16;

  /// The region lies to the left of its rim.
  Patch(const Operator& equation, std::vector<Curve> rim, PlanePolynomial load);
  Patch(const Operator& equation, Unpacker& numbers);

  [[nodiscard]] const std::vector<Curve>& rim() const { return rim_; }
  [[nodiscard]] const PlanePolynomial& load() const { return laplacians_.front(); }

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override;
  [[nodiscard]] std::string_view name() const override { return kName; }
  [[nodiscard]] std::vector<double> pack() const override;

 private:
  void set_load(PlanePolynomial load);
  /// Halves the curve until it is short beside its distance from `target`, or beside `shortest`.
  void integrate(const Curve& curve, Vec2 target, int order, double shortest,
                 ComplexJet& sum) const;

  Operator equation_;
  std::vector<Curve> rim_;
  std::vector<PlanePolynomial> laplacians_;  ///< g, Δg, Δ²g, …
};

}  // namespace biritz::fundamental
