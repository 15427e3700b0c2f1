#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

/// A principal force that is less than this share of the other is rounding.
constexpr double kNegligibleForce = 1e-14;

std::vector<PrincipalForce> read_forces(const JsonField& field, ValueReader& values) {
  for (const char* key : {"ny", "nxy"}) {
    if (const auto force = field.find(key); force && values.dimension() == 1)
      force->fail(R"(a beam has only the axial force "nx")");
  }
  const auto given = [&](const char* key) { return values.number_at(field, key).value_or(0); };
  const double mean = given("nx") / 2 + given("ny") / 2;
  const Vec2 deviator{given("ny") / 2 - given("nx") / 2, -given("nxy")};
  const double radius = std::hypot(deviator.x, deviator.y);
  const double angle = std::atan2(deviator.y, deviator.x) / 2;
  std::vector<PrincipalForce> forces{{{std::cos(angle), std::sin(angle)}, mean - radius},
                                     {{-std::sin(angle), std::cos(angle)}, mean + radius}};
  std::erase_if(forces, [&](const PrincipalForce& principal) {
    return std::abs(principal.force) <= kNegligibleForce * radius;
  });
  if (forces.empty() || forces[0].force > 0) {
    field.fail(
        fmt::format("nothing is in compression, so nothing buckles. Give {}, with "
                    "compression negative",
                    values.dimension() == 1 ? R"("nx")" : R"("nx", "ny" or "nxy")"));
  }
  return forces;
}

void refuse_loads(const JsonField& root, ValueReader& values, const Problem& problem) {
  const std::string cause = fmt::format(
      "{} not depend on this, so it would be ignored. Leave it out",
      problem.analysis->is_buckling() ? R"(buckling under the forces in "analysis" does)"
                                      : "natural frequencies do");
  for (const char* key : {"exact", "reference"}) {
    if (const auto field = root.find(key)) field->fail("an analysis has no deflection to compare");
  }
  const JsonField equation = root.at("equation");
  if (const auto cases = equation.find("cases")) cases->fail(cause);
  if (!problem.equation.plate.cuts.empty()) equation.at("cuts").fail("an analysis has no forces");
  if (!problem.equation.source.is_zero()) equation.at("load").fail(cause);
  for (const char* key : {"point_loads", "patch_loads", "line_loads"}) {
    if (!equation.items_at(key, SIZE_MAX).empty()) equation.at(key).fail(cause);
  }
  for (const JsonField& support : equation.items_at("supports", SIZE_MAX)) {
    if (values.number_at(support, "u").value_or(0) != 0) support.at("u").fail(cause);
  }
  const std::vector<JsonField> entries = root.at("boundary").items(SIZE_MAX);
  for (const BoundaryCondition& condition : problem.conditions) {
    for (const BoundaryEquation& given : condition.equations) {
      if (!given.datum.is_zero()) entries[condition.entry].at(given.key).fail(cause);
    }
  }
}

}  // namespace

void read_mass(const JsonField& equation, ValueReader& values, Problem& problem) {
  Plate& plate = problem.equation.plate;
  plate.mass = values.number_at(equation, "mass", kPositive);
  const std::optional<double> density = values.number_at(equation, "density", kPositive);
  if (!density) return;
  if (plate.mass) equation.fail(R"(give "mass" or "density", but not both)");
  const bool is_beam = problem.dimension() == 1 && !plate.is_strip;
  const std::optional<double> width = is_beam ? values.number_at(equation, "width") : 1;
  if (!plate.thickness || !width) {
    equation.at("density").fail(
        is_beam ? R"(this needs the "thickness" and the "width". Or give the "mass" per length)"
                : R"(this needs the "thickness". Or give the "mass" per area)");
  }
  plate.mass = *density * *plate.thickness * *width;
  if (!std::isnormal(*plate.mass)) equation.at("density").fail("the mass is out of range");
}

void read_analysis(const JsonField& root, ValueReader& values, Problem& problem) {
  const std::optional<JsonField> field = root.find("analysis");
  const bool has_mass = problem.equation.plate.mass.has_value();
  if (!field) {
    if (!has_mass) return;
    problem.warnings.push_back(
        root.at("equation")
            .message(
                R"(the mass serves only an "analysis" of vibration. Its weight is not added to the load)"));
    return;
  }
  if (!problem.is_plate()) field->fail(R"(this goes with an equation of the type "plate")");
  Analysis& analysis = problem.analysis.emplace();
  analysis.kind =
      static_cast<Analysis::Kind>(field->at("type").choice("analysis", {"vibration", "buckling"}));
  if (analysis.is_buckling()) {
    field->allow_keys({"type", "modes", "nx", "ny", "nxy"});
    analysis.forces = read_forces(*field, values);
  } else {
    field->allow_keys({"type", "modes"});
    if (!has_mass) {
      root.at("equation")
          .fail(fmt::format(R"(vibration needs the "mass" per {}, or the "density")",
                            problem.dimension() == 1 ? "length" : "area"));
    }
  }
  if (const auto modes = field->find("modes"))
    analysis.modes = static_cast<int>(values.whole_number(*modes, 1, kMaxModes));
  refuse_loads(root, values, problem);
}

}  // namespace biritz
