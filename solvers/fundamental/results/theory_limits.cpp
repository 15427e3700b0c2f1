#include "solvers/fundamental/results/theory_limits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/geometry/sampler.h"

namespace biritz {
namespace {

constexpr int kSurveyPoints = 1024;
constexpr int kSurveyPointsOnCurves = 256;
/// Of the thickness. By then stretching carries about a tenth of a clamped disc's load.
constexpr double kLargeDeflection = 0.5;
/// Of the length, where there is no thickness to compare with, or a beam is free to shorten.
constexpr double kLargeFreeDeflection = 0.1;
/// The true curvature is then 6 % less than the second derivative.
constexpr double kLargeSlope = 0.2;
/// Of the plate's width. A supported hole that is no larger is likely meant as a column.
constexpr double kSmallHole = 0.1;
/// For a deflection or a thickness beyond the whole length.
constexpr const char* kAdviceOnUnits = ". Check that all numbers are in one system of units";
constexpr double kLargeShearShare = 0.05;
/// Of the largest deflection. Bending or lifting by less may be the solver's error.
constexpr double kNoticeableShare = 1e-4;

/// The solution at points that cover the plate evenly, and then at those where extremes gather.
struct Deflections {
  std::vector<double> points;
  std::vector<double> u;
  std::vector<double> laplacian;  ///< Less its mean.
  /// u less its rigid motion: its mean, and its tilt if no edge is held.
  std::vector<double> bending;
  double largest = 0;   ///< Of |u|.
  double steepest = 0;  ///< Of |∇u|.
};

int held_parts(const Problem& problem) {
  return static_cast<int>(std::ranges::count_if(problem.condition_of_part, [&](int index) {
    return problem.conditions[index].gives(Trace::value);
  }));
}

/// Over the points that cover the plate evenly.
double plate_mean(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.begin() + kSurveyPoints, b.begin(), 0.0) / kSurveyPoints;
}

/// `values` less their least-squares fit by the shapes, which are orthogonal.
std::vector<double> less_fit(std::vector<double> values,
                             const std::vector<std::vector<double>>& shapes) {
  for (const std::vector<double>& shape : shapes) {
    const double factor = plate_mean(values, shape) / plate_mean(shape, shape);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= factor * shape[i];
  }
  return values;
}

Deflections deflections_of(const Problem& problem, const Solution& solution, int threads) {
  Deflections survey{.points = survey_points(problem)};
  Derivatives found =
      solution.evaluate(survey.points, {.gradient = true, .laplacian = true}, threads);
  survey.u = std::move(found.value);
  for (const double u : survey.u) survey.largest = std::fmax(survey.largest, std::abs(u));

  for (std::size_t i = 0; i < found.gradient.size(); i += problem.dimension()) {
    const double across = problem.dimension() == 2 ? found.gradient[i + 1] : 0;
    survey.steepest = std::fmax(survey.steepest, std::hypot(found.gradient[i], across));
  }

  std::vector<std::vector<double>> motions{std::vector<double>(survey.u.size(), 1)};
  survey.laplacian = less_fit(std::move(found.laplacian), motions);
  const int tilts = held_parts(problem) == 0 ? problem.dimension() : 0;
  for (int axis = 0; axis < tilts; ++axis) {
    std::vector<double> along(survey.u.size());
    for (std::size_t i = 0; i < along.size(); ++i) along[i] = survey.points[i * tilts + axis];
    motions.push_back(less_fit(along, motions));
  }
  survey.bending = less_fit(survey.u, motions);
  return survey;
}

double mean_size(const std::vector<double>& values) {
  double total = 0;
  for (int i = 0; i < kSurveyPoints; ++i) total += std::abs(values[i]);
  return total / kSurveyPoints;
}

/// A formula such as 2 - x counts too, as a multiple of some unit.
bool has_unit_rigidity(const Plate& plate) {
  return plate.law ? plate.rigidity >= 0.1 && plate.rigidity <= 10 : plate.rigidity == 1;
}

/// The sentence that names the theory to use. None covers both shear and stretching.
std::string advice_to_use(std::string_view theory, const Plate& plate) {
  if (plate.theory() != Theory::kirchhoff) return "";
  return fmt::format(R"(. Give the equation "theory": "{}")", theory);
}

std::optional<Warning> large_deflection(const Problem& problem, const Deflections& survey) {
  const Plate& plate = problem.equation.plate;
  const std::optional<double>& thickness = plate.thickness;
  // Such a problem is stated without units, and its deflection is a coefficient.
  if (!thickness && has_unit_rigidity(plate)) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(survey.bending);
  const double deflection = std::min(most - least, survey.largest);
  const bool is_beam = problem.dimension() == 1;
  const bool stretches = thickness && (!is_beam || held_parts(problem) == 2);
  const double share = deflection / problem.domain.size();
  std::string cause;
  if (stretches && !plate.stretches() && deflection > kLargeDeflection * *thickness) {
    cause = fmt::format(
        "{:.3g} times the thickness. Past {:g} times, stretching carries part of the load{}, so "
        "the true deflection is smaller and there are membrane stresses",
        deflection / *thickness, kLargeDeflection, is_beam ? " unless an end can slide" : "");
    cause += advice_to_use("von_karman", plate);
    if (is_beam && plate.theory() == Theory::kirchhoff)
      cause += R"(, and ends that cannot slide "in_plane": "fixed")";
  } else if (share > kLargeFreeDeflection || survey.steepest > kLargeSlope) {
    cause = fmt::format(
        "{:.2g} times the length, with slopes of up to {:.2g}. The theory takes them to be small",
        share, survey.steepest);
    if (plate.stretches()) {
      return Warning{"large_slope", "too steep for this theory",
                     "von Kármán's theory does not hold: the deflection is about " + cause};
    }
  } else {
    return std::nullopt;
  }
  if (share > 1) cause += kAdviceOnUnits;
  return Warning{"large_deflection", "too large a deflection for this theory",
                 "linear theory does not hold: the deflection is large, about " + cause};
}

/// Shear adds about −D Δu/(κGh) to the deflection, which with κ = 5/6 is −h² Δu/(5(1 − ν)). Mean
/// sizes are compared, as Δu has no largest value beside a point load or a corner.
std::optional<Warning> thick(const Problem& problem, const Deflections& survey) {
  const Plate& plate = problem.equation.plate;
  const double bending = mean_size(survey.bending);
  if (!(bending > kNoticeableShare * survey.largest)) return std::nullopt;
  const double share = std::pow(*plate.thickness, 2) / (5 * (1 - plate.poisson_ratio)) *
                       mean_size(survey.laplacian) / bending;
  if (!(share > kLargeShearShare)) return std::nullopt;
  const char* body = problem.dimension() == 1 ? "beam" : "plate";
  return Warning{
      "thick", "too thick for this theory",
      fmt::format(
          "thin-{0} theory does not hold: the {0} is thick for its span. Shear deformation, "
          "which the theory leaves out, would add about {1:.0f} % to the deflection from "
          "bending{2}",
          body, 100 * share,
          *plate.thickness > problem.domain.size() ? kAdviceOnUnits
                                                   : advice_to_use("mindlin", plate))};
}

std::optional<Warning> uplift(const Problem& problem, const Deflections& survey) {
  const auto highest = std::ranges::min_element(survey.u);
  if (!(-*highest > kNoticeableShare * survey.largest)) return std::nullopt;
  const double* at = &survey.points[(highest - survey.u.begin()) * problem.dimension()];
  const auto lifted = std::count_if(survey.u.begin(), survey.u.begin() + kSurveyPoints,
                                    [](double u) { return u < 0; });
  return Warning{
      "uplift", "soil in tension",
      fmt::format(
          "the foundation is in tension where u < 0, over {:.0f} % of it, and pulls with up "
          "to {:.3g} near ({:.4g}). Soil cannot pull, so on soil this theory does not hold: "
          "there is uplift, and the pressure elsewhere is higher. Own weight counts only if "
          "it is part of the load",
          std::ceil(100.0 * static_cast<double>(lifted) / kSurveyPoints),
          -*highest * Evaluator({problem.equation.plate.foundation_formula()}, problem.dimension())(
                          std::span(at, problem.dimension()), 1)[0],
          fmt::join(at, at + problem.dimension(), ", "))};
}

std::optional<Warning> supported_holes(const fundamental::NormalizedProblem& scaled) {
  const Domain& domain = scaled.problem.domain;
  const double width =
      2 * scaled.frame.length * std::min(scaled.half_sides[0], scaled.half_sides[1]);
  const auto is_hinged = [&](const Curve& curve) {
    const fundamental::Support& support = scaled.law_on(curve.part).support;
    return support.fixes_value && !support.fixes_slope;
  };
  std::vector<std::string> names;
  for (int shape = 1; shape < std::ssize(domain.outline()); ++shape) {
    if (longest_side(bounds_of(domain.shape(shape))) <= kSmallHole * width &&
        std::ranges::all_of(domain.outline()[shape], is_hinged)) {
      names.push_back(domain.shape_name(shape));
    }
  }
  if (names.empty()) return std::nullopt;
  return Warning{
      "supported_hole", "a supported hole is no pin",
      fmt::format("a small, simply supported hole ({}) is no pin: its rim cannot tilt, so it "
                  "holds the slope too, like a clamped column. Give a pin or a column "
                  "in equation.supports",
                  in_words(names, 4))};
}

/// Without a second level nothing shows whether they have converged.
std::optional<Warning> unchecked_forces(const fundamental::FittedSolution& solution) {
  if (solution.prepared().scaled.dimension() == 1 || solution.estimates_errors())
    return std::nullopt;
  return Warning{"unchecked_forces", "moments and shear unchecked",
                 "the moments and the shear may not have converged, above all near the edges: this "
                 "run made one level only. Solve it again, to the end"};
}

}  // namespace

std::vector<double> survey_points(const Problem& problem) {
  const Domain& domain = problem.domain;
  std::vector<double> points =
      sample(interior_sampler(domain).points(kSurveyPoints).spread_evenly(),
             coordinates(problem.dimension()), 0);
  const auto add = [&](const Point& at) { points.insert(points.end(), at.begin(), at.end()); };
  if (problem.dimension() == 1) add({domain.bounds().min[0], domain.bounds().max[0]});
  for (const Loop& loop : domain.outline()) {
    for (const Curve& curve : loop) {
      const int count =
          2 + static_cast<int>(kSurveyPointsOnCurves * domain.parts()[curve.part].share);
      for (int i = 0; i < count; ++i) {
        const Vec2 at = curve.point(1.0 * i / count);
        add({at.x, at.y});
      }
    }
  }
  for (const PointLoad& load : problem.equation.plate.point_loads) add(load.at);
  for (const PatchLoad& patch : problem.equation.plate.patch_loads) {
    Point middle = patch.region.bounds().min;
    std::ranges::transform(middle, patch.region.bounds().max, middle.begin(),
                           [](double low, double high) { return (low + high) / 2; });
    if (domain.contains(middle)) add(middle);
  }
  return points;
}

std::vector<Warning> passed_theory_limits(const Problem& problem, const Solution& solution,
                                          int threads) {
  const Plate& plate = problem.equation.plate;
  const Deflections survey = deflections_of(problem, solution, threads);
  std::vector<Warning> warnings;
  const auto add = [&](const std::optional<Warning>& warning) {
    if (warning) warnings.push_back(*warning);
  };
  add(large_deflection(problem, survey));
  if (plate.thickness && plate.theory() != Theory::mindlin) add(thick(problem, survey));
  if (plate.foundation > 0) add(uplift(problem, survey));
  if (plate.law) return warnings;
  const fundamental::FittedSolution& fitted = fundamental::as_fitted(solution);
  add(supported_holes(fitted.prepared().scaled));
  add(unchecked_forces(fitted));
  return warnings;
}

}  // namespace biritz
