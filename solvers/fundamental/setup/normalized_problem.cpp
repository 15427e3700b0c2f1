#include "solvers/fundamental/setup/normalized_problem.h"

#include <cmath>

#include "engine/graph/calculus.h"
#include "solvers/geometry/regions/rim.h"
#include "solvers/geometry/sampler.h"

namespace biritz::fundamental {
namespace {

std::vector<Position> draw(const Sampler& sampler, const UnitFrame& frame, int count,
                           std::uint64_t seed) {
  const std::vector<double> drawn = sample(sampler.points(count), sampler.position, seed);
  const std::size_t dimension = sampler.position.size();
  std::vector<Position> points(count);
  for (int i = 0; i < count; ++i) {
    points[i] = frame.to_scaled(std::span(drawn).subspan(i * dimension, dimension));
  }
  return points;
}

}  // namespace

Position UnitFrame::to_scaled(std::span<const double> point) const {
  Position scaled{};
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    scaled[axis] = (point[axis] - centre[axis]) / length;
  }
  return scaled;
}

Point UnitFrame::to_user(const Position& point, int dimension) const {
  Point user(dimension);
  for (int axis = 0; axis < dimension; ++axis) user[axis] = centre[axis] + length * point[axis];
  return user;
}

std::vector<Curve> UnitFrame::rim_of(const Domain& region) const {
  std::vector<Curve> rim;
  for (const Loop& loop : region.outline()) {
    for (const Curve& curve : loop) rim.push_back(to_scaled(curve));
  }
  return as_rim(rim);
}

NormalizedProblem::NormalizedProblem(const Problem& original) : problem(original) {
  const Box& bounds = problem.domain.bounds();
  const Plate& plate = problem.equation.plate;
  Position halves{};
  for (int axis = 0; axis < problem.dimension(); ++axis) {
    frame.centre[axis] = (bounds.min[axis] + bounds.max[axis]) / 2;
    halves[axis] = (bounds.max[axis] - bounds.min[axis]) / 2;
  }
  frame.length = std::hypot(halves[0], halves[1], halves[2]);
  for (int axis = 0; axis < problem.dimension(); ++axis) {
    half_sides[axis] = halves[axis] / frame.length;
  }
  equation = {.dimension = problem.dimension(),
              .power = problem.equation.order,
              .foundation = plate.foundation * std::pow(frame.length, 4) / plate.rigidity};
  for (const PointLoad& load : plate.point_loads) {
    if (load.force == 0) continue;
    point_forces.push_back({frame.to_scaled(load.at), load.force / unit_force()});
  }
  for (const BoundaryCondition& given : problem.conditions) {
    laws_.emplace_back(given, plate, equation, frame.length);
  }
  if (problem.is_plate()) plate_operators.emplace(plate.poisson_ratio, dimension());
  for (int part = 0; dimension() == 2 && part < std::ssize(problem.domain.parts()); ++part) {
    curves.push_back(frame.to_scaled(problem.domain.curve(part)));
  }
  if (problem.is_plate() && dimension() == 2) layout = lay_out_supports(*this);
}

const SupportLayout::Stretch* NormalizedProblem::stretch_of(int part) const {
  const auto index = part - std::ssize(problem.domain.parts());
  return index < 0 ? nullptr : &layout.stretches[index];
}

const EdgeLaw& NormalizedProblem::law_on(int part) const {
  const SupportLayout::Stretch* stretch = stretch_of(part);
  return stretch != nullptr ? stretch->law : laws_[problem.condition_of_part[part]];
}

int NormalizedProblem::part_at(int part, double t) const {
  int found = part;
  int index = static_cast<int>(curves.size());
  for (const SupportLayout::Stretch& stretch : layout.stretches) {
    const Curve& curve = stretch.curve;
    const bool covers = curve.part == part && curve.distance_to(curve.point(t)) < kSamePlace;
    if (covers && (found == part || stretch.law.support.fixes_value)) found = index;
    ++index;
  }
  return found;
}

Expr NormalizedProblem::in_scaled(const Expr& formula) const {
  ExprVector user;
  for (int axis = 0; axis < dimension(); ++axis) {
    user.push_back(frame.centre[axis] + frame.length * coordinate(axis));
  }
  return substitute(formula, user);
}

Expr NormalizedProblem::scaled_load(const Expr& load) const {
  const double factor = equation.bends()
                            ? std::pow(frame.length, 4) / problem.equation.plate.rigidity
                            : -frame.length * frame.length;
  return factor * in_scaled(load);
}

double NormalizedProblem::unit_force() const {
  if (!equation.bends()) return -std::pow(frame.length, dimension() - 2);
  return problem.equation.plate.rigidity * std::pow(frame.length, dimension() - 4);
}

bool NormalizedProblem::contains(const Position& point, double margin) const {
  return problem.domain.contains(frame.to_user(point, dimension()), margin * frame.length);
}

double NormalizedProblem::volume() const {
  return problem.domain.volume() / std::pow(frame.length, dimension());
}

BoundaryPoint NormalizedProblem::point_on(int part, double t) const {
  if (const SupportLayout::Stretch* stretch = stretch_of(part)) part = stretch->curve.part;
  const Curve& curve = curves[part];
  return {position_of(curve.point(t)), position_of(problem.domain.curve(part).point(t)),
          position_of(curve.normal(t)), curve.curvature(t)};
}

std::vector<Position> NormalizedProblem::interior_points(int count, std::uint64_t seed) const {
  return draw(interior_sampler(problem.domain), frame, count, seed);
}

std::vector<Position> NormalizedProblem::boundary_points(int count, std::uint64_t seed) const {
  return draw(boundary_sampler(problem.domain), frame, count, seed);
}

}  // namespace biritz::fundamental
