#include "solvers/estimate/walks/unmet_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "solvers/estimate/walks/walls.h"
#include "solvers/geometry/curve_tree.h"
#include "solvers/intervals/unmet_part.h"
#include "solvers/neural/scaling.h"

namespace biritz {
namespace {

using intervals::Region;

/// A load in the middle of a domain lifts it about this many times more than an even one.
constexpr double kWorstPlace = 2;
constexpr std::size_t kMostNamedCoordinates = 6;

struct Datum {
  std::string name;
  Expr formula;
  Region region;
  int derivatives = 0;  ///< The order of that derivative of u which it prescribes.
};

Box bounds_of_part(const Domain& domain, int part) {
  if (domain.dimension() == 2) {
    const auto [low, high] = extent_of(domain.curve(part));
    return {{low.x, low.y}, {high.x, high.y}};
  }
  const Shape& shape = domain.shape(domain.parts()[part].shape);
  Box box = bounds_of(shape);
  if (std::holds_alternative<Box>(shape)) {
    const int face = domain.parts()[part].face;
    box.min[face / 2] = box.max[face / 2] = (face % 2 == 0 ? box.min : box.max)[face / 2];
  }
  return box;
}

std::optional<Ball> as_ball(const Shape& shape) {
  const auto* ball = std::get_if<Ball>(&shape);
  return ball != nullptr ? std::optional(*ball) : std::nullopt;
}

long double true_volume(const Domain& domain) {
  long double volume = volume_of(domain.outer());
  for (const Hole& hole : domain.holes()) volume -= volume_of(hole.shape);
  return volume;
}

Region inside_of(const Domain& domain) {
  return {.bounds = domain.bounds(),
          .boxes = {domain.bounds()},
          .ball = as_ball(domain.outer()),
          .is_reached = [&domain](const Point& centre,
                                  double radius) { return domain.contains(centre, radius); },
          .sampler = [&domain] { return interior_sampler(domain); },
          .whole = true_volume(domain)};
}

/// The parts are those of one shape.
Region surface_of(const Domain& domain, const std::vector<int>& parts,
                  const std::shared_ptr<const walks::Walls>& walls) {
  Region region{
      .bounds = bounds_of_part(domain, parts.front()),
      .ball = as_ball(domain.shape(domain.parts()[parts.front()].shape)),
      .is_surface = true,
      .is_reached =
          [walls](const Point& centre, double radius) {
            return std::abs(walls->clearance(centre).distance) <= radius;
          },
      .sampler = [&domain, parts]() -> Sampler { return {boundary_sampler(domain, parts)}; },
      .whole = true_volume(domain) * domain.boundary_to_volume(),
      .share = 0};
  for (const int part : parts) {
    const Box& box = region.boxes.emplace_back(bounds_of_part(domain, part));
    for (int axis = 0; axis < domain.dimension(); ++axis) {
      region.bounds.min[axis] = std::min(region.bounds.min[axis], box.min[axis]);
      region.bounds.max[axis] = std::max(region.bounds.max[axis], box.max[axis]);
    }
    region.share += domain.parts()[part].share;
  }
  return region;
}

std::vector<Datum> data_of(const Problem& problem, double size) {
  const Domain& domain = problem.domain;
  const Equation& equation = problem.equation;
  std::vector<Datum> data{{"the source", equation.source / equation.plate.rigidity,
                           inside_of(domain), 2 * equation.order}};
  // The boundary of an interval has no room for a feature.
  if (domain.dimension() == 1) return data;
  const auto walls =
      std::make_shared<const walks::Walls>(domain, std::vector<bool>(domain.parts().size()));
  // A derived slope has the same features along any normal.
  const ExprVector normal(domain.dimension(), 1.0);
  for (const BoundaryCondition& condition : problem.conditions) {
    std::vector<std::pair<Expr, int>> formulas{
        {with_normal(condition.datum(Trace::slope), normal), 1},
        {size * condition.spring(Trace::slope), 1}};
    for (int link = 0; link < equation.order; ++link) {
      formulas.emplace_back(condition.datum(laplacian_trace(link)), 2 * link);
    }
    std::erase_if(formulas, [](const auto& entry) { return entry.first.constant().has_value(); });
    if (formulas.empty()) continue;
    std::map<int, std::vector<int>> parts_by_shape;
    for (const int part : condition.parts) {
      parts_by_shape[domain.parts()[part].shape].push_back(part);
    }
    for (const auto& [shape, parts] : parts_by_shape) {
      const Region region = surface_of(domain, parts, walls);
      const std::string name =
          "the boundary data on " +
          (parts.size() == 1 ? domain.parts()[parts.front()].name : domain.shape_name(shape));
      for (const auto& [formula, derivatives] : formulas) {
        data.push_back({name, formula, region, derivatives});
      }
    }
  }
  return data;
}

/// The rms of what it adds to u, as if it filled one ball. That lifts all of u as a point load
/// does, and in many dimensions a narrow one lifts its own surroundings by more.
double effect_of(const Problem& problem, const Datum& datum, const intervals::UnmetPart& part) {
  const double dimension = problem.dimension();
  const double eigenvalue = loosened_eigenvalue(problem);
  const double lever = datum.derivatives == 1 ? problem.domain.boundary_to_volume() / eigenvalue
                                              : std::pow(eigenvalue, -0.5 * datum.derivatives);
  const double power =
      (dimension / 2 + datum.derivatives) / (datum.region.is_surface ? dimension - 1 : dimension);
  return kWorstPlace * lever * part.height *
         std::pow(part.share, part.near.empty() ? 1 : std::min(power, 1.0));
}

std::string cause_of(const Datum& datum, const Point& near) {
  const bool has_place = !near.empty() && near.size() <= kMostNamedCoordinates;
  return fmt::format(
      "{} may have a feature{} that is too narrow for the points to meet, such as a peak, a shell "
      "or a band, so nothing shows that the networks have learned it. A wider one with the same "
      "integral may do",
      datum.name, has_place ? fmt::format(" near ({:.3g})", fmt::join(near, ", ")) : "");
}

}  // namespace

UnmetData find_unmet_data(const Problem& problem, double size) {
  UnmetData unmet;
  double total = 0;
  double largest = 0;
  for (const Datum& datum : data_of(problem, size)) {
    for (const intervals::UnmetPart& part : intervals::unmet_parts(datum.formula, datum.region)) {
      const double effect = effect_of(problem, datum, part);
      total += effect;
      if (effect > largest) unmet.cause = cause_of(datum, part.near);
      largest = std::max(largest, effect);
    }
  }
  // The true solution holds what was missed as well.
  if (total > 0) unmet.error = 1 / (1 + size / total);
  return unmet;
}

bool has_sharp_data(const Problem& problem) {
  return std::ranges::any_of(data_of(problem, 1), [](const Datum& datum) {
    return intervals::is_sharp(datum.formula, datum.region);
  });
}

}  // namespace biritz
