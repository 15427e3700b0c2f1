#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/evaluator.h"
#include "solvers/fundamental/basis/operator.h"
#include "solvers/problem/conditions.h"

// The conditions of solvers/problem as weights on jets, in scaled coordinates.
namespace biritz::fundamental {

struct BoundaryPoint {
  Position at{};
  /// The same point unscaled, where comparisons in the data come out as the user meant them.
  Position user{};
  Position normal{};
  double curvature = 0;
};

/// A quantity on the boundary that is linear in the derivatives of u, such as a `trace_of`.
class EdgeOperator {
 public:
  EdgeOperator(const std::function<Expr(const Expr& u)>& quantity, int dimension);

  [[nodiscard]] std::vector<Jet> at(std::span<const BoundaryPoint> points) const;
  [[nodiscard]] Jet at(const BoundaryPoint& point) const { return at({&point, 1})[0]; }

 private:
  std::size_t size_;
  Evaluator weights_;
};

/// Those of a plate whose rigidity is 1.
struct PlateOperators {
  PlateOperators(double poisson_ratio, int dimension);

  EdgeOperator moment;
  EdgeOperator shear;
  EdgeOperator twist;  ///< 0 in a beam.
};

/// Green's identity pairs the value with a force, and the slope with a moment. A condition gives
/// one of each pair. With the fields of `EdgeData`:
///
///   u = value, or else  operators[0] u + stiffness·u = force;
///   ∂u/∂n = slope, or else  operators[1] u + rotational_stiffness·∂u/∂n = bend.
///
/// A second-order equation has only the first line.
struct Support {
  bool fixes_value = false;
  bool fixes_slope = false;
  std::array<Jet, 2> operators{};  ///< In 2-D, on a straight edge along x.

  auto operator<=>(const Support&) const = default;
};

struct EdgeData {
  double value = 0;
  double slope = 0;
  double bend = 0;
  double force = 0;
  double stiffness = 0;
  double rotational_stiffness = 0;
  Position value_gradient{};  ///< Only its part along the boundary counts.
  std::array<Jet, 2> operators{};
};

class EdgeLaw {
 public:
  /// `length` is the unit of the scaled coordinates.
  EdgeLaw(const BoundaryCondition& given, const Plate& plate, const Operator& equation,
          double length);

  [[nodiscard]] std::vector<EdgeData> data_at(std::span<const BoundaryPoint> points) const;

  Support support;
  bool has_data = false;
  bool has_springs = false;
  /// The scalars of `EdgeData`, from the user's point, the normal and the scaled curvature.
  ExprVector formulas;

 private:
  struct Natural {
    int pair;
    double factor;
    EdgeOperator trace;
  };

  double length_;
  std::vector<Natural> naturals_;       ///< The equations that fix neither the value nor the slope.
  std::optional<Evaluator> evaluator_;  ///< Only with data or springs.
};

}  // namespace biritz::fundamental
