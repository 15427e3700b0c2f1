#include "solvers/fundamental/beam/beam.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/fundamental/loads/loads.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/problem/anchorage.h"

namespace biritz::fundamental {
namespace {

void add_pin_at_end(const NormalizedProblem& scaled, const Bearing& pin, int side, Beam::End& end) {
  if (end.support.fixes_value) {
    require_same_settlement(scaled, pin, end.data.value, scaled.problem.domain.parts()[side].name);
    return;
  }
  end.pin = pin;
  if (pin.is_rigid()) {
    end.support.fixes_value = true;
    end.data.value = pin.settlement;
  } else {
    end.data.stiffness += 1 / pin.compliance;
    end.data.force += pin.settlement / pin.compliance;
  }
}

void add_support(const NormalizedProblem& scaled, int index, Beam& beam) {
  const PlateSupport& support = scaled.problem.equation.plate.supports[index];
  const auto place = [&](const Point& at) {
    return std::clamp(scaled.frame.to_scaled(at)[0], -1.0, 1.0);
  };
  const double tolerance = scaled.problem.domain.boundary_tolerance() / scaled.frame.length;
  Beam::Prop prop{bearing_of(scaled, index)};
  if (const auto* region = std::get_if<Domain>(&support.place)) {
    prop.from = place(region->bounds().min);
    prop.to = place(region->bounds().max);
    if (prop.to - prop.from < tolerance) {
      refuse(scaled.problem, fmt::format("equation.supports[{}]", index),
             "this region has next to no length under the beam");
    }
  } else {
    prop.from = prop.to = place(std::get<Point>(support.place));
    const int side = prop.from < 0 ? 0 : 1;
    if (std::abs(prop.from) > 1 - tolerance)
      return add_pin_at_end(scaled, prop, side, beam.ends[side]);
  }
  beam.props.push_back(prop);
  beam.breaks.insert(beam.breaks.end(), {prop.from, prop.to});
}

}  // namespace

Beam::Beam(const NormalizedProblem& scaled) {
  const Problem& problem = scaled.problem;
  const Box& bounds = problem.domain.bounds();
  for (int side = 0; side < 2; ++side) {
    const double outward = side == 0 ? -1 : 1;
    const BoundaryPoint point{{outward}, {(side == 0 ? bounds.min : bounds.max)[0]}, {outward}};
    const EdgeLaw& law = scaled.law_on(side);
    ends[side] = {law.support, point, law.data_at({&point, 1})[0]};
  }
  // The constant is found later. Whether the slope is met here then shows if the data balance.
  if (anchorage_of(problem) == Anchorage::floating) ends[0].support.fixes_value = true;
  for (const PointForce& force : scaled.point_forces) {
    if (std::abs(force.at[0]) > 1 - 1e-12) {
      ends[force.at[0] < 0 ? 0 : 1].data.force +=
          scaled.equation.bends() ? force.force : -force.force;
    } else {
      inner_forces.push_back(force);
      breaks.push_back(force.at[0]);
    }
  }
  for (int index = 0; index < std::ssize(problem.equation.plate.supports); ++index)
    add_support(scaled, index, *this);
  ExprVector parts{problem.equation.source};
  for (const PatchLoad& patch : problem.equation.plate.patch_loads) {
    const Box& region = patch.region.bounds();
    const Expr x = coordinate(0);
    parts.push_back(select((region.min[0] < x) * (x < region.max[0]), patch.load, 0.0));
  }
  load = scaled.scaled_load(sum(parts));
  for (const Cell& cell : scan_domain(load, scaled)) {
    breaks.push_back(cell.high[0]);
    unresolved_load += cell.spread * cell.volume(1);
  }
  const int waves = static_cast<int>(2 / scaled.equation.decay_length()) + 1;
  for (int i = 0; i < waves; ++i) breaks.push_back(2.0 * i / waves - 1);
  std::ranges::sort(breaks);
  breaks.erase(std::ranges::unique(breaks).begin(), breaks.end());
}

}  // namespace biritz::fundamental
