#include "solvers/problem/plates/limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/problem/plates/edges.h"

namespace biritz {
namespace {

/// Whether a concentrated force there leaves the moments finite, and the deflection free.
bool takes_a_force(const Problem& problem, const Point& at) {
  const Domain& domain = problem.domain;
  if (problem.dimension() == 1) return true;
  return problem.equation.plate.law->theory != Theory::mindlin &&
         std::ranges::any_of(junctions_of(domain), [&](const Junction& junction) {
           return is_same_place(domain, junction.at, at) && junction.is_corner() &&
                  problem.condition_on(junction.before->part).is_free() &&
                  problem.condition_on(junction.after->part).is_free();
         });
}

bool is_on_held_end(const Problem& problem, const Point& at) {
  return problem.dimension() == 1 && std::ranges::any_of(std::array{0, 1}, [&](int part) {
           return problem.condition_on(part).gives(Trace::value) &&
                  is_same_place(problem.domain, end_of_beam(problem.domain, part), at);
         });
}

}  // namespace

void check_law_suffices(const JsonField& root, const Problem& problem) {
  const Plate& plate = problem.equation.plate;
  const auto refuse = [&](const JsonField& field, std::string_view what, std::string_view cure) {
    field.fail(fmt::format("with {}, networks solve the {}, and they cannot take {}. {}",
                           plate.law->distinction, problem.dimension() == 1 ? "beam" : "plate",
                           what, cure));
  };
  const JsonField equation = root.at("equation");
  constexpr std::string_view kPlain = "That needs a uniform, isotropic Kirchhoff plate or beam";
  constexpr std::string_view kSpread =
      R"(Spread it over an area in "load", as in P/(pi*r^2)*exp(-((x - 1)^2 + (y - 2)^2)/r^2))";
  if (const auto field = root.find("analysis")) refuse(*field, "an analysis", kPlain);
  if (!plate.cuts.empty()) refuse(equation.at("cuts"), "cuts", kPlain);
  if (!plate.patch_loads.empty()) {
    refuse(equation, R"("patch_loads")",
           R"(Give them in "load", as a formula such as 5*(1 < x < 2), or better a smooth one)");
  }
  if (!plate.line_loads.empty()) {
    refuse(
        equation, R"("line_loads")",
        R"(Give a load along an edge as its "shear", and spread any other over a band in "load")");
  }
  for (const PointLoad& load : plate.point_loads) {
    if (takes_a_force(problem, load.at)) continue;
    refuse(equation, R"("point_loads", beside which the moments are unbounded)", kSpread);
  }
  const std::vector<JsonField> supports = equation.items_at("supports", SIZE_MAX);
  for (std::size_t i = 0; i < supports.size(); ++i) {
    const auto* at = std::get_if<Point>(&plate.supports[i].place);
    if (at == nullptr || !takes_a_force(problem, *at)) {
      refuse(supports[i], at == nullptr ? "a wall or a column" : "a pin in this place",
             R"(Give a hole with a clamped rim, or a "foundation" that is stiff there)");
    }
    if (is_on_held_end(problem, *at)) supports[i].fail("this end is held already");
  }
  const std::vector<JsonField> entries = root.at("boundary").items(SIZE_MAX);
  for (const BoundaryCondition& condition : problem.conditions) {
    if (!condition.gives(Trace::laplacian)) continue;
    refuse(entries[condition.entry], "Navier's condition", R"(Give "simply_supported")");
  }
}

}  // namespace biritz
