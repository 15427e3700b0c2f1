#include "solvers/estimate/walks/unmet_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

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

std::vector<Datum> data_of(const Problem& problem, double size) {
  const Domain& domain = problem.domain;
  const Equation& equation = problem.equation;
  std::vector<Datum> data{{"the source", equation.source / equation.plate.rigidity,
                           intervals::inside_of(domain), 2 * equation.order}};
  // The boundary of an interval has no room for a feature.
  if (domain.dimension() == 1) return data;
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
      const Region region = intervals::surface_of(domain, parts);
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

/// The size of u that a smooth datum of unit size causes.
double lever_of(const Problem& problem, const Datum& datum) {
  const double eigenvalue = loosened_eigenvalue(problem);
  return datum.derivatives == 1 ? problem.domain.boundary_to_volume() / eigenvalue
                                : std::pow(eigenvalue, -0.5 * datum.derivatives);
}

/// The rms of what it adds to u, as if it filled one ball. That lifts all of u as a point load
/// does, and in many dimensions a narrow one lifts its own surroundings by more.
double effect_of(const Problem& problem, const Datum& datum, const intervals::UnmetPart& part) {
  const double dimension = problem.dimension();
  const double power =
      (dimension / 2 + datum.derivatives) / (datum.region.is_surface ? dimension - 1 : dimension);
  return kWorstPlace * lever_of(problem, datum) * part.height *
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
  double followed = 0;
  double largest = 0;
  for (const Datum& datum : data_of(problem, size)) {
    for (const intervals::UnmetPart& part : intervals::unmet_parts(datum.formula, datum.region)) {
      const double effect = effect_of(problem, datum, part);
      // A tail that is as large as u shows in the residuals, and the walks follow it to its peak.
      if (part.tail > 0 && lever_of(problem, datum) * part.tail >= size) {
        followed += effect;
        continue;
      }
      total += effect;
      if (effect > largest) unmet.cause = cause_of(datum, part.near);
      largest = std::max(largest, effect);
    }
  }
  // The true solution holds what was missed as well.
  if (total > 0) unmet.error = 1 / (1 + (size + followed) / total);
  return unmet;
}

bool has_sharp_data(const Problem& problem) {
  return std::ranges::any_of(data_of(problem, 1), [](const Datum& datum) {
    return intervals::is_sharp(datum.formula, datum.region);
  });
}

}  // namespace biritz
