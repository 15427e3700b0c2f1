#include "solvers/problem/plates/statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"
#include "solvers/problem/plates/corners.h"
#include "solvers/problem/plates/formulas.h"
#include "solvers/problem/plates/resultants.h"
#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

/// Toward a mild corner the fourth derivatives grow about as 1/r². This makes their squares
/// integrable, and half a power less does so for the shear on an edge.
constexpr double kFadingPower = 1.5;

/// Two shifts, and a turn times the plate's size.
using PlaneMotion = std::array<double, 3>;

/// Adds what is new in `motion` to an orthonormal list.
void extend_basis(std::vector<PlaneMotion>& basis, PlaneMotion motion) {
  for (const PlaneMotion& known : basis) {
    const double share = std::inner_product(known.begin(), known.end(), motion.begin(), 0.0);
    for (std::size_t i = 0; i < motion.size(); ++i) motion[i] -= share * known[i];
  }
  const double length = std::hypot(motion[0], motion[1], motion[2]);
  if (length > 1e-6) basis.push_back({motion[0] / length, motion[1] / length, motion[2] / length});
}

class PlateStatement {
 public:
  explicit PlateStatement(Problem& problem)
      : problem_(problem),
        domain_(problem.domain),
        pde_(problem.pde),
        forces_(problem),
        normal_(normal_symbols(problem.dimension())) {
    normal_.resize(2);
    tangent_ = tangent_of(normal_);
  }

  void state() {
    pde_.fields = forces_.fields;
    pde_.auxiliary_fields = static_cast<int>(pde_.fields.size()) - 1;
    pde_.parameters = forces_.parameters;
    pde_.constraints = forces_.equations;
    const Expr factor = fading(problem_, kFadingPower);
    for (Constraint& equation : pde_.constraints) equation.residual = factor * equation.residual;
    for (const BoundaryCondition& condition : problem_.conditions) {
      for (const BoundaryEquation& given : condition.equations) add_equation(condition, given);
      add_twist(condition);
      add_in_plane(condition);
    }
    for (const Junction& junction : junctions_of(domain_)) add_corner(junction);
    add_pins();
    if (problem_.dimension() == 2 && !forces_.displacement.empty()) stop_drift();
  }

 private:
  /// Whether an edge has a third condition.
  [[nodiscard]] bool has_twist() const {
    return !forces_.twist_is_force && problem_.dimension() == 2;
  }

  void add(const BoundaryCondition& condition, const std::string& key, const Expr& residual) {
    pde_.constraints.push_back({.name = name_of_condition(problem_, condition, key),
                                .place = Place::boundary,
                                .residual = residual,
                                .parts = condition.parts});
  }

  void add_at(const Point& at, const std::string& name, const Expr& residual) {
    pde_.constraints.push_back(
        {.name = name, .place = Place::point, .residual = residual, .at = at});
  }

  void add_equation(const BoundaryCondition& condition, const BoundaryEquation& given) {
    const Expr slope = dot(forces_.rotation, normal_);
    if (given.trace == Trace::value) {
      add(condition, given.key, forces_.u - given.datum);
    } else if (given.trace == Trace::moment) {
      add(condition, given.key,
          dot(forces_.moments.times(normal_), normal_) - given.spring * slope - given.datum);
    } else if (given.trace == Trace::shear) {
      add_edge_force(condition, given);
    } else if (has_twist() && condition.gives(Trace::value)) {
      // By components, which can be built into the fields.
      const Expr along = dot(gradient(condition.datum(Trace::value), 2), tangent_);
      for (int axis = 0; axis < 2; ++axis) {
        add(condition, "rotation " + pde_.inputs[axis].name,
            forces_.rotation[axis] - given.datum * normal_[axis] - along * tangent_[axis]);
      }
    } else {
      add(condition, given.key, slope - given.datum);
    }
  }

  /// Parts share a constraint only if they share the curvature, and the force on a beam's end.
  void add_edge_force(const BoundaryCondition& condition, const BoundaryEquation& given) {
    const bool is_beam = problem_.dimension() == 1;
    std::map<std::pair<double, double>, std::vector<int>> alike;
    for (const int part : condition.parts) {
      const Vec2 radii = signed_radii(domain_, part);
      alike[{is_beam ? part : radii.x, radii.y}].push_back(part);
    }
    for (const auto& [shape, parts] : alike) {
      const int part = parts.front();
      const Expr load =
          is_beam ? given.datum + force_at(problem_, end_of_beam(domain_, part)) : given.datum;
      const Expr curvature = curvature_at(normal_, signed_radii(domain_, part));
      add(condition, given.key,
          fading(problem_, kFadingPower - 0.5) *
              (forces_.edge_force(normal_, curvature) + given.spring * forces_.u - load));
      Constraint& added = pde_.constraints.back();
      added.parts = parts;
      if (alike.size() > 1) added.name += fmt::format(" ({})", part + 1);
    }
  }

  /// Mindlin's third condition. An edge that is held has no shear strain along it.
  void add_twist(const BoundaryCondition& condition) {
    if (!has_twist()) return;
    if (!condition.gives(Trace::value)) {
      add(condition, "twist", dot(forces_.moments.times(normal_), tangent_));
    } else if (!condition.gives(Trace::slope)) {
      add(condition, "twist",
          dot(forces_.rotation, tangent_) -
              dot(gradient(condition.datum(Trace::value), 2), tangent_));
    }
  }

  void add_in_plane(const BoundaryCondition& condition) {
    const ExprVector traction = forces_.membrane.times(normal_);
    ExprVector zeros;
    if (forces_.airy_function) {
      zeros = {*forces_.airy_function, dot(gradient(*forces_.airy_function, 2), normal_)};
    } else if (forces_.displacement.empty()) {
      return;
    } else if (condition.in_plane == InPlane::fixed || problem_.dimension() == 1) {
      zeros = forces_.displacement;
    } else if (condition.in_plane == InPlane::sliding) {
      zeros = {dot(forces_.displacement, normal_), dot(traction, tangent_)};
    } else {
      zeros = traction;
    }
    for (int i = 0; i < problem_.dimension(); ++i) {
      add(condition, fmt::format("in_plane[{}]", i), zeros[i]);
    }
  }

  void add_corner(const Junction& junction) {
    const Expr force = forces_.corner_force(junction);
    if (force.is_zero() || problem_.condition_on(junction.before->part).gives(Trace::value) ||
        problem_.condition_on(junction.after->part).gives(Trace::value)) {
      return;
    }
    add_at(junction.at, "the corner " + point_in_words(junction.at),
           force - force_at(problem_, junction.at));
  }

  /// Roughly the force that it takes to impose the settlements.
  [[nodiscard]] double force_to_settle() const {
    // A simply supported beam needs this many D/L³ at its middle for a unit deflection.
    constexpr double kStiffness = 48;
    const Plate& plate = problem_.equation.plate;
    double most = 0;
    for (const PlateSupport& pin : plate.supports) most = std::max(most, std::abs(pin.settlement));
    for (const BoundaryCondition& each : problem_.conditions) {
      most =
          std::max(most, integral_over(domain_, abs(each.datum(Trace::value))) / domain_.volume());
    }
    return kStiffness * plate.rigidity * most / std::pow(domain_.size(), 4 - problem_.dimension());
  }

  void add_pins() {
    const Plate& plate = problem_.equation.plate;
    if (plate.supports.empty()) return;
    double loads = integral_over(domain_, abs(problem_.equation.source)) + force_to_settle();
    for (const PointLoad& load : plate.point_loads) loads += std::abs(load.force);
    for (const PlateSupport& pin : plate.supports) {
      // The start is also the size against which the error of a small reaction counts.
      pde_.parameters.push_back({reaction_name(pin), loads / std::ssize(plate.supports)});
      const Expr give = pin.stiffness ? symbol(reaction_name(pin)) / *pin.stiffness : 0.0;
      add_at(std::get<Point>(pin.place), "the pin " + pin.name, forces_.u - pin.settlement - give);
    }
  }

  /// A rigid motion in the plane that no edge resists changes no force, so it is set to 0.
  void stop_drift() {
    const Vec2 origin = domain_.curve(0).point(0.5);
    std::vector<PlaneMotion> motions;
    for (int part = 0; part < std::ssize(domain_.parts()); ++part) {
      const InPlane hold = problem_.condition_on(part).in_plane;
      if (hold == InPlane::free) continue;
      for (const double t : {0.1, 0.45, 0.8}) {
        const Vec2 arm = (1 / domain_.size()) * (domain_.curve(part).point(t) - origin);
        const Vec2 n = domain_.curve(part).normal(t);
        extend_basis(motions, {n.x, n.y, cross(arm, n)});
        if (hold == InPlane::fixed) extend_basis(motions, {-n.y, n.x, dot(arm, n)});
      }
    }
    const std::size_t resisted = motions.size();
    for (const PlaneMotion& axis : {PlaneMotion{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) {
      extend_basis(motions, axis);
    }
    const ExprVector& v = forces_.displacement;
    const Expr turn = domain_.size() * (derivative(v[1], 0) - derivative(v[0], 1)) / 2;
    for (std::size_t i = resisted; i < motions.size(); ++i) {
      add_at({origin.x, origin.y}, fmt::format("rigid motion {}", i - resisted + 1),
             dot({motions[i].begin(), motions[i].end()}, {v[0], v[1], turn}));
    }
  }

  const Problem& problem_;
  const Domain& domain_;
  Pde& pde_;
  Resultants forces_;
  ExprVector normal_;
  ExprVector tangent_;
};

}  // namespace

void state_plate(Problem& problem) {
  PlateStatement(problem).state();
  SolverSettings& settings = problem.solver;
  settings.tolerance = settings.tolerance.value_or(2e-4);
  // What takes longer has a singular corner or a thin layer, where more time gains little.
  settings.max_seconds = settings.max_seconds.value_or(120);
}

}  // namespace biritz
