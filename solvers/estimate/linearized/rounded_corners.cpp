#include "solvers/estimate/linearized/rounded_corners.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>

#include "engine/graph/calculus.h"
#include "solvers/estimate/linearized/error_equation.h"
#include "solvers/problem/places.h"
#include "solvers/problem/plates/edges.h"
#include "solvers/problem/reading/values.h"

namespace biritz::linearized {
namespace {

/// A kink in an edge acts as a couple. This is the root mean square of the deflection that it
/// causes, over the kink's slope and the domain's width, with a margin.
constexpr double kDeflectionByKink = 0.05;
/// The radius to which networks round a corner, as a share of that width.
constexpr double kRounding = 0.01;
/// A re-entrant corner holds the plate like a clamp, which its rounded form does not.
constexpr double kReentrantFactor = 4;

bool bends(const Problem& problem, int field) {
  if (problem.equation.plate.law) return field == 0;
  return std::ranges::any_of(problem.pde.constraints, [&](const Constraint& constraint) {
    return std::ranges::any_of(dependences(problem.pde, constraint.residual),
                               [&](const Dependence& read) {
                                 return read.field == field && read.derivative.order() == 4;
                               });
  });
}

/// What an edge that gives just one of the value and the slope asks of the gradient at its end.
struct HeldSlope {
  bool is_across =
      false;  ///< A guided edge holds the slope across it, and a hinged one that along.
  Vec2 direction;
  double misfit = 0;
  bool bends_by_laplacian = false;  ///< Its other condition reads only Δu and its derivatives.
};

/// The factor by which a derivative multiplies the harmonic function exp(x + iy).
std::complex<double> on_harmonic(const Derivative& derivative) {
  std::complex<double> factor = 1;
  for (const int axis : derivative.axes) factor *= axis == 1 ? std::complex<double>(0, 1) : 1;
  for (const std::vector<double>& weights : derivative.laplacians) {
    factor *= weights[0] - (weights.size() > 1 ? weights[1] : 0);
  }
  return factor;
}

/// How much of a kink's effect is left at a corner of this inner angle. Near it, the true slope
/// goes as a power of the distance.
double share_at(double angle, bool are_edges_alike) {
  const double spacing = std::numbers::pi / angle;
  const double first = are_edges_alike ? spacing : spacing / 2;
  const double power = std::min(std::abs(first - 1), std::abs(first + spacing - 1));
  // Networks can follow a slope that falls linearly, or faster.
  return power < 0.999 ? std::pow(kRounding, power) : 0;
}

class Corner {
 public:
  /// The problem is confined to the window's span.
  Corner(const Problem& problem, const TimeWindow& window, const Junction& junction)
      : pde_(problem.pde),
        window_(window),
        junction_(junction),
        site_{.sampler = sampler_of(problem, {.place = Place::point, .at = junction.at})} {}

  /// The slope that the field wrongly keeps, as far as it matters.
  [[nodiscard]] double kink(int field) const {
    const std::optional<HeldSlope> before = held_slope(field, *junction_.before, 1);
    const std::optional<HeldSlope> after = held_slope(field, *junction_.after, 0);
    if (!before || !after) return 0;
    // Edges that hold the same slope do not conflict, however badly the networks meet them.
    const ExprVector slopes = gradient(window_.ansatz.fields[field], 2);
    const double conflict = std::abs(cross(before->direction, after->direction)) *
                            rms_at(site_, sqrt(dot(slopes, slopes)), window_.weights);
    const double angle = std::numbers::pi - turn_between(*junction_.before, *junction_.after);
    const bool is_convex = angle < std::numbers::pi;
    // Such conditions do not depend on the curvature of the edge.
    if (is_convex && before->bends_by_laplacian && after->bends_by_laplacian) return 0;
    return (is_convex ? 1 : kReentrantFactor) *
           share_at(angle, before->is_across == after->is_across) *
           std::min(before->misfit + after->misfit, 2 * conflict);
  }

 private:
  [[nodiscard]] std::optional<HeldSlope> held_slope(int field, const Curve& edge,
                                                    double end) const {
    const Vec2 normal = edge.normal(end);
    const Vec2 tangent{-normal.y, normal.x};
    std::vector<HeldSlope> held;
    bool bends_by_laplacian = true;
    for (const Constraint& constraint : pde_.constraints) {
      if (std::ranges::count(constraint.parts, edge.part) == 0 || size_of(constraint.where) == 0)
        continue;
      const Expr residual = with_normal(constraint.residual, {normal.x, normal.y});
      int order = 0;
      Expr gain;
      for (const Dependence& read : dependences(pde_, residual)) {
        order = std::max(order, read.field == field ? read.derivative.order() : 2);
        gain = gain + abs(read.coefficient);
      }
      if (order > 1) bends_by_laplacian &= size_of(harmonic_gain(residual) / gain) < 1e-9;
      if (order > 1 || gain.is_zero()) continue;
      const Expr slope = order == 1 ? residual : dot(gradient(residual, 2), {tangent.x, tangent.y});
      held.push_back({order == 1, order == 1 ? normal : tangent, size_of(slope / gain)});
    }
    // A formula may have no derivative at the corner itself.
    if (held.size() != 1 || !std::isfinite(held.front().misfit)) return std::nullopt;
    held.front().bends_by_laplacian = bends_by_laplacian;
    return held.front();
  }

  [[nodiscard]] Expr harmonic_gain(const Expr& residual) const {
    Expr real;
    Expr imaginary;
    for (const Dependence& read : dependences(pde_, residual)) {
      const std::complex<double> factor = on_harmonic(read.derivative);
      real = real + factor.real() * read.coefficient;
      imaginary = imaginary + factor.imag() * read.coefficient;
    }
    return abs(real) + abs(imaginary);
  }

  [[nodiscard]] double size_of(const Expr& expression) const {
    return rms_at(site_, window_.ansatz.put_into(pde_, expression), window_.weights);
  }

  const Pde& pde_;
  const TimeWindow& window_;
  const Junction& junction_;
  pinn::PointGroup site_;
};

}  // namespace

UnseenData find_rounded_corners(const Problem& problem, pinn::Span span, const TimeWindow& window,
                                std::span<const double> sizes) {
  UnseenData found;
  for (int field = 0; problem.pde.space == 2 && field < std::ssize(problem.pde.fields); ++field) {
    if (!bends(problem, field)) continue;
    Problem confined = problem;
    confined.pde.inputs = inputs_within(problem.pde, span);
    const double width = 4 / problem.domain.boundary_to_volume();
    double largest = 0;
    for (const Junction& junction : junctions_of(problem.domain)) {
      if (!junction.is_corner()) continue;
      const double kink = Corner(confined, window, junction).kink(field);
      if (kink == 0) continue;
      const double error = kDeflectionByKink * kink * width / sizes[field];
      found.error += error;
      if (error <= largest) continue;
      largest = error;
      found.cause = fmt::format(
          "The networks round off the corner {}, which changes the answer. Round it in the "
          "outline too, if it is not truly sharp",
          point_in_words(junction.at));
    }
  }
  return found;
}

}  // namespace biritz::linearized
