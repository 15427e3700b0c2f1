#include "solvers/problem/plates/resultants.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"
#include "solvers/problem/plates/formulas.h"

namespace biritz {
namespace {

/// Of shear rigidity × width² over bending rigidity. A steel plate has it at 17 thicknesses across.
constexpr double kSlenderPlate = 1000;

Expr divergence_of(const ExprVector& v) { return derivative(v[0], 0) + derivative(v[1], 1); }

/// The symmetric part of the gradient.
PlaneTensor strain_of(const ExprVector& v) {
  return {derivative(v[0], 0), derivative(v[1], 1),
          (derivative(v[0], 1) + derivative(v[1], 0)) / 2};
}

PlaneTensor forces_for(const PlaneTensor& strain, const Rigidities& d, const Expr& factor) {
  return {factor * (d.dx * strain.xx + d.d1 * strain.yy),
          factor * (d.dy * strain.yy + d.d1 * strain.xx), factor * 2 * d.dxy * strain.xy};
}

/// The inverse of `forces_for`.
PlaneTensor strain_for(const PlaneTensor& forces, const Rigidities& d, const Expr& factor) {
  const Expr coupling = d.d1 / d.dy;
  const Expr xx = (forces.xx - coupling * forces.yy) / (factor * (d.dx - coupling * d.d1));
  return {xx, forces.yy / (factor * d.dy) - coupling * xx, forces.xy / (factor * 2 * d.dxy)};
}

/// Every place with a point load or a pin, and that force in the direction of the load.
std::vector<std::pair<Point, Expr>> concentrated_forces(const Plate& plate) {
  std::vector<std::pair<Point, Expr>> forces;
  forces.reserve(plate.point_loads.size() + plate.supports.size());
  for (const PointLoad& load : plate.point_loads) forces.emplace_back(load.at, load.force);
  for (const PlateSupport& pin : plate.supports) {
    forces.emplace_back(std::get<Point>(pin.place), -symbol(reaction_name(pin)));
  }
  return forces;
}

bool is_free_in_plane(const BoundaryCondition& condition) {
  return condition.in_plane == InPlane::free;
}

}  // namespace

ExprVector PlaneTensor::times(const ExprVector& v) const {
  return {dot({xx, xy}, v), dot({xy, yy}, v)};
}

ExprVector PlaneTensor::divergence() const {
  return {divergence_of({xx, xy}), divergence_of({xy, yy})};
}

ExprVector tangent_of(const ExprVector& normal) { return {-normal[1], normal[0]}; }

Resultants::Resultants(const Problem& problem)
    : fields{problem.pde.fields.front()}, u(symbol_of_u(problem.dimension())) {
  const PlateLaw& law = *problem.equation.plate.law;
  const bool is_beam = problem.dimension() == 1;
  twist_is_force = law.theory != Theory::mindlin;
  rotation = gradient(u, 2);
  is_beam ? bend_beam(problem) : bend_plate(problem);
  if (law.theory == Theory::von_karman) is_beam ? stretch_beam(problem) : stretch_plate(problem);

  const PlaneTensor hessian = strain_of(gradient(u, 2));
  const Expr of_membrane =
      membrane.xx * hessian.xx + membrane.yy * hessian.yy + 2 * membrane.xy * hessian.xy;
  equations.insert(equations.begin(), {.name = "equation",
                                       .residual = law.foundation * u - divergence_of(shear) -
                                                   of_membrane - problem.equation.source});
}

Expr Resultants::add_field(const std::string& name) {
  fields.push_back({name, fields.front().inputs});
  return symbol(name, fields.front().inputs);
}

void Resultants::add_equation(const std::string& name, const Expr& residual) {
  equations.push_back({.name = name, .residual = residual});
}

/// The moment is a field, so the section is never differentiated, and may have steps.
void Resultants::bend_beam(const Problem& problem) {
  const Plate& plate = problem.equation.plate;
  const PlateLaw& law = *plate.law;
  if (law.theory == Theory::mindlin) rotation[0] = add_field("rotation");
  moments.xx = add_field("smooth moment");
  // Without loads, a balance of terms gives it no size.
  if (problem.equation.source.is_zero() && plate.point_loads.empty()) {
    fields.back().relative_size =
        plate.rigidity * std::pow(std::numbers::pi / problem.domain.size(), 2);
  }
  // The second derivative of such a kink is the force itself, which no residual then has to hold.
  for (const auto& [at, force] : concentrated_forces(plate)) {
    if (is_same_place(problem.domain, at, end_of_beam(problem.domain, 0)) ||
        is_same_place(problem.domain, at, end_of_beam(problem.domain, 1))) {
      continue;
    }
    // Under the force itself, abs would give the mean of the shears on its two sides.
    const Expr offset = coordinate(0) - at[0];
    moments.xx = moments.xx - force * select(offset < 0, -offset, offset) / 2;
  }
  shear = moments.divergence();
  add_equation("curvature", derivative(rotation[0], 0) + moments.xx / law.bending.dx);
  if (law.theory != Theory::mindlin) return;
  add_equation("shear strain", derivative(u, 0) - rotation[0] - shear[0] / law.shear_rigidities[0]);
}

/// With the rotations as fields, all conditions of a clamped box or oval can be built in. But the
/// shear is then a difference, on which training locks in any other plate, or in a slender one.
bool Resultants::bend_by_rotations(const Problem& problem) {
  const Plate& plate = problem.equation.plate;
  const PlateLaw& law = *plate.law;
  const Domain& domain = problem.domain;
  const double width = 4 / domain.boundary_to_volume();
  const double slenderness = integral_over(domain, law.shear_rigidities[0]) / domain.volume() *
                             width * width / plate.rigidity;
  if (slenderness > kSlenderPlate || !domain.holes().empty() ||
      std::holds_alternative<Polygon>(domain.outer()) ||
      !std::ranges::all_of(problem.conditions, [](const BoundaryCondition& condition) {
        return condition.gives(Trace::value) && condition.gives(Trace::slope);
      })) {
    return false;
  }
  // A balance of terms finds only the deflection that shear causes.
  const double size = 1 + slenderness / 50;
  fields.front().relative_size = size;
  for (int axis = 0; axis < 2; ++axis) {
    rotation[axis] = add_field("rotation " + problem.pde.inputs[axis].name);
    fields.back().relative_size = size * std::numbers::pi / width;
  }
  moments = forces_for(strain_of(rotation), law.bending, -1);
  for (int axis = 0; axis < 2; ++axis) {
    const Expr strain = derivative(u, axis) - rotation[axis];
    add_equation("shear strain " + problem.pde.inputs[axis].name,
                 strain - moments.divergence()[axis] / law.shear_rigidities[axis]);
    shear.push_back(law.shear_rigidities[axis] * strain);
  }
  return true;
}

void Resultants::bend_plate(const Problem& problem) {
  const PlateLaw& law = *problem.equation.plate.law;
  if (law.theory == Theory::mindlin && bend_by_rotations(problem)) return;
  for (int axis = 0; law.theory == Theory::mindlin && axis < 2; ++axis) {
    shear.push_back(add_field("shear " + problem.pde.inputs[axis].name));
    rotation[axis] = rotation[axis] - shear[axis] / law.shear_rigidities[axis];
  }
  moments = forces_for(strain_of(rotation), law.bending, -1);
  const ExprVector of_moments = moments.divergence();
  if (shear.empty()) {
    shear = of_moments;
    return;
  }
  for (int axis = 0; axis < 2; ++axis) {
    add_equation("balance of moments " + problem.pde.inputs[axis].name,
                 shear[axis] - of_moments[axis]);
  }
}

void Resultants::stretch_beam(const Problem& problem) {
  if (std::ranges::any_of(problem.conditions, is_free_in_plane)) return;
  const PlateLaw& law = *problem.equation.plate.law;
  displacement = {add_field("displacement_x"), 0};
  // It starts at Euler's load, which is also the size against which its error counts.
  parameters.push_back({"axial force", problem.equation.plate.rigidity *
                                           std::pow(std::numbers::pi / problem.domain.size(), 2)});
  membrane.xx = symbol(parameters.back().name);
  add_equation("axial strain", derivative(displacement[0], 0) + square(rotation[0]) / 2 -
                                   membrane.xx * square(*law.thickness) / (12 * law.bending.dx));
}

void Resultants::stretch_plate(const Problem& problem) {
  const Plate& plate = problem.equation.plate;
  const PlateLaw& law = *plate.law;
  const Expr per_rigidity = 12 / square(*law.thickness);
  // A plate that is free in its plane moves so as nearly to cancel the stretch of its slopes.
  // Airy's function leaves that motion out, but alone it cannot hold an edge, or keep a hole
  // closed.
  if (problem.domain.holes().empty() && std::ranges::all_of(problem.conditions, is_free_in_plane)) {
    airy_function = add_field("airy function");
    // That at a deflection of a few thicknesses. A balance of terms would take it from the linear
    // deflection, squared.
    fields.back().relative_size = 0.5 * plate.rigidity / *plate.thickness;
    const PlaneTensor airy = strain_of(gradient(*airy_function, 2));
    membrane = {airy.yy, airy.xx, -airy.xy};
    const PlaneTensor strain = strain_for(membrane, law.bending, per_rigidity);
    const PlaneTensor hessian = strain_of(rotation);
    add_equation("compatibility",
                 divergence_of(PlaneTensor{strain.yy, strain.xx, -strain.xy}.divergence()) +
                     hessian.xx * hessian.yy - square(hessian.xy));
    return;
  }
  displacement = {add_field("displacement_x"), add_field("displacement_y")};
  const PlaneTensor linear = strain_of(displacement);
  membrane = forces_for({linear.xx + square(rotation[0]) / 2, linear.yy + square(rotation[1]) / 2,
                         linear.xy + rotation[0] * rotation[1] / 2},
                        law.bending, per_rigidity);
  add_equation("balance along x", membrane.divergence()[0]);
  add_equation("balance along y", membrane.divergence()[1]);
}

Expr Resultants::transverse_force(const ExprVector& normal) const {
  return dot(shear, normal) + dot(membrane.times(normal), gradient(u, 2));
}

Expr Resultants::edge_twist(const ExprVector& normal) const {
  return twist_is_force ? dot(moments.times(normal), tangent_of(normal)) : 0.0;
}

Expr Resultants::edge_force(const ExprVector& normal, const Expr& curvature) const {
  Expr across = transverse_force(normal);
  if (!twist_is_force) return across;
  const ExprVector tangent = tangent_of(normal);
  const auto along = [&](const Expr& part) { return dot(gradient(part, 2), tangent); };
  const PlaneTensor change{along(moments.xx), along(moments.yy), along(moments.xy)};
  // Along a curved edge the frame turns too.
  return across + dot(change.times(normal), tangent) +
         curvature * (dot(moments.times(tangent), tangent) - dot(moments.times(normal), normal));
}

Expr Resultants::corner_force(const Junction& corner) const {
  if (!twist_is_force || !corner.is_corner()) return 0;
  const auto twist = [&](Vec2 n) { return edge_twist({n.x, n.y}); };
  return twist(corner.after->normal(0)) - twist(corner.before->normal(1));
}

std::string reaction_name(const PlateSupport& pin) { return "reaction of " + pin.name; }

Expr force_at(const Problem& problem, const Point& place) {
  Expr total;
  for (const auto& [at, force] : concentrated_forces(problem.equation.plate)) {
    if (is_same_place(problem.domain, at, place)) total = total + force;
  }
  return total;
}

}  // namespace biritz
