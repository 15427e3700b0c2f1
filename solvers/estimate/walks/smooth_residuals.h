#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/estimate/walks/residuals.h"
#include "solvers/estimate/walks/walker.h"
#include "solvers/fundamental/basis/series.h"

namespace biritz::walks {

/// The polynomial of a total degree that is nearest to some values, in up to three dimensions.
class PolynomialFit {
 public:
  PolynomialFit(const Box& bounds, int degree, std::span<const double> points,
                std::span<const double> values);

  [[nodiscard]] std::vector<double> operator()(std::span<const double> points) const;
  [[nodiscard]] double rms() const { return rms_; }
  [[nodiscard]] double rms_left_over() const { return rms_left_over_; }
  /// Roughly how far other points would move the fit. It errs high if they are spread evenly.
  [[nodiscard]] double uncertainty() const { return uncertainty_; }

 private:
  /// Calls `visit(point, product, value)` for each product of Chebyshev polynomials at each point.
  template <class Visit>
  void visit_products(std::span<const double> points, const Visit& visit) const;

  Point centre_;
  fundamental::SeriesBasis basis_;
  std::vector<double> coefficients_;
  double rms_ = 0;
  double rms_left_over_ = 0;
  double uncertainty_ = 0;
};

/// The smooth part of a link's residuals.
///
/// Those of a late link are large and rough. Each solve of −Δ on the way to u all but removes the
/// rough part, whereas walks would carry all of it along as noise, hundreds of times the error.
struct SmoothResiduals {
  PolynomialFit inside;
  PolynomialFit on_boundary;
  double error_from_rest = 0;  ///< About the most that the fits miss of the rms of e_0.
};

/// Nothing where polynomials cannot follow all that reaches u: in the first link, in many
/// dimensions, or on a polygon or a domain that is long or has holes.
std::optional<SmoothResiduals> smooth_residuals(const Domain& domain, const Walker& walker,
                                                const ChainResiduals& residuals, int link);

}  // namespace biritz::walks
