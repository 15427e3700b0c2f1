#include <cmath>

#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

/// The keys that say how stiff and how strong a plate or a beam is.
struct CrossSection {
  std::optional<double> rigidity;
  std::optional<double> youngs_modulus;
  std::optional<double> thickness;
  std::optional<double> poisson_ratio;
  std::optional<double> width;
  std::optional<double> section_modulus;
};

void check_keys_fit(const JsonField& equation, const CrossSection& given, bool is_beam) {
  if (given.rigidity && given.youngs_modulus) {
    equation.fail(R"(give "rigidity" or "youngs_modulus", but not both)");
  }
  if (!given.rigidity && !(given.youngs_modulus && given.thickness)) {
    equation.fail(
        is_beam
            ? R"(a beam needs "rigidity", which is EI, or "youngs_modulus", "thickness" and "width")"
            : R"(a plate needs "rigidity", or both "youngs_modulus" and "thickness")");
  }
  if (!given.width && !given.section_modulus) return;

  const JsonField section = equation.at(given.width ? "width" : "section_modulus");
  if (!is_beam) section.fail("only a beam, in 1-D, has a section. A plate's outline is its domain");
  if (given.width && given.section_modulus) {
    equation.fail(
        R"(give "width" for a rectangle or "section_modulus" for any section, but not both)");
  }
  if (given.width && !given.thickness) {
    section.fail(R"(a rectangular section needs its depth too, as "thickness")");
  }
  if (given.rigidity) return;
  if (given.section_modulus) {
    section.fail(
        R"(this does not tell how stiff the section is. Give EI as "rigidity", in place of "youngs_modulus")");
  }
  if (given.poisson_ratio) {
    equation.fail(
        R"(this has two readings: a beam with a "width" has EI = E b h^3/12, and a plate strip with a "poisson_ratio" has D = E h^3/(12 (1 - nu^2)) for each unit of width. Leave out one of the two keys)");
  }
}

}  // namespace

void read_cross_section(const JsonField& equation, ValueReader& values, Problem& problem) {
  const CrossSection given{
      .rigidity = values.number_at(equation, "rigidity", kPositive),
      .youngs_modulus = values.number_at(equation, "youngs_modulus", kPositive),
      .thickness = values.number_at(equation, "thickness", kPositive),
      .poisson_ratio = values.number_at(equation, "poisson_ratio", {-1, 0.5, false}),
      .width = values.number_at(equation, "width", kPositive),
      .section_modulus = values.number_at(equation, "section_modulus", kPositive)};
  const bool is_line = problem.dimension() == 1;
  check_keys_fit(equation, given, is_line);

  Plate& plate = problem.equation.plate;
  plate.thickness = given.thickness;
  plate.poisson_ratio = given.poisson_ratio.value_or(plate.poisson_ratio);
  plate.is_strip = is_line && given.youngs_modulus && !given.width;
  if (plate.is_strip && !given.poisson_ratio) {
    problem.doubts.push_back(equation.message(
        R"(in 1-D, "youngs_modulus" and "thickness" have two readings. For a beam, with EI = E b h^3/12, give its "width". For a plate strip of unit width, with D = E h^3/(12 (1 - nu^2)), give its "poisson_ratio")"));
  }

  const double h = given.thickness.value_or(0);
  const std::optional<double> width = is_line && !plate.is_strip ? given.width : 1;
  plate.section_modulus = given.section_modulus;
  if (given.thickness && width) plate.section_modulus = *width * h * h / 6;
  if (given.rigidity) {
    plate.rigidity = *given.rigidity;
    return;
  }
  const double nu = given.width ? 0 : plate.poisson_ratio;
  plate.rigidity = *given.youngs_modulus * *width * std::pow(h, 3) / (12 * (1 - nu * nu));
  if (!std::isnormal(plate.rigidity)) {
    equation.fail(R"(the rigidity from "youngs_modulus" and "thickness" is out of range)");
  }
}

}  // namespace biritz
