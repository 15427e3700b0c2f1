#include "solvers/problem/places.h"

#include <set>

#include "engine/graph/node.h"

namespace biritz {

BoundarySampler sampler_of(const Problem& problem, const Constraint& constraint) {
  const Pde& pde = problem.pde;
  BoundarySampler sampler;
  if (constraint.place == Place::boundary) {
    sampler = boundary_sampler(problem.domain, constraint.parts);
  } else if (constraint.place == Place::point) {
    sampler.position.assign(constraint.at.begin(), constraint.at.end());
  } else if (pde.space > 0) {
    sampler = {interior_sampler(problem.domain)};
  }
  ExprVector drawn = sampler.position;
  drawn.insert(drawn.end(), sampler.normal.begin(), sampler.normal.end());
  drawn.insert(drawn.end(), {sampler.accept, sampler.part});
  std::set<int> taken;
  for (const Expr& part : topological_order(drawn)) {
    if (part.node().op == Op::uniform) taken.insert(part.node().index);
  }
  // The lowest numbers that are free, as those are the ones that can be spread evenly.
  int next = 0;
  for (int axis = pde.space; axis < std::ssize(pde.inputs); ++axis) {
    const Input& input = pde.inputs[axis];
    while (taken.contains(next)) ++next;
    const bool is_fixed = constraint.place == Place::start && axis == pde.space;
    sampler.position.push_back(is_fixed ? input.min
                                        : input.min + (input.max - input.min) * uniform(next++));
  }
  sampler.accept = sampler.accept * constraint.where;
  return sampler;
}

intervals::Region region_of(const Problem& problem, const Constraint& constraint) {
  const Pde& pde = problem.pde;
  intervals::Region region{.boxes = {{}}, .is_reached = [](const Point&, double) { return true; }};
  if (pde.space > 0) {
    region = constraint.place == Place::boundary
                 ? intervals::surface_of(problem.domain, constraint.parts)
                 : intervals::inside_of(problem.domain);
  }
  for (int axis = pde.space; axis < std::ssize(pde.inputs); ++axis) {
    const bool is_fixed = constraint.place == Place::start && axis == pde.space;
    region.add_axis(pde.inputs[axis].min, is_fixed ? pde.inputs[axis].min : pde.inputs[axis].max);
  }
  region.sampler = [sampler = Sampler(sampler_of(problem, constraint))] { return sampler; };
  return region;
}

std::vector<int> bounding_parts(const Problem& problem) {
  std::vector<int> parts;
  for (int index = 0; problem.pde.space > 0 && index < std::ssize(problem.domain.parts());
       ++index) {
    const Part& part = problem.domain.parts()[index];
    const bool is_on_box = part.shape == 0 && std::holds_alternative<Box>(problem.domain.outer());
    if (!is_on_box || !problem.pde.inputs[part.face / 2].is_periodic) parts.push_back(index);
  }
  return parts;
}

}  // namespace biritz
