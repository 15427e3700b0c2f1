#include "solvers/problem/audit/exact_audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

constexpr int kAuditPoints = 256;
// As shares of a datum's scale.
constexpr double kRoundingShare = 1e-9;
constexpr double kHarmlessShare = 1e-4;
/// As a share of the datum itself, whose constants may have been typed with four digits.
constexpr double kTypingShare = 1e-3;

std::vector<double> values_on(const BoundarySampler& sampler, const Expr& expression) {
  return sample(sampler.points(kAuditPoints), {with_normal(expression, sampler.normal)}, 0);
}

/// Passes over NaN.
double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::fmax(largest, std::abs(value));
  return largest;
}

}  // namespace

ExactAudit::ExactAudit(ExactSolution solution, const Domain& domain)
    : solution_(std::move(solution)),
      height_(largest_size(values_on({interior_sampler(domain)}, solution_.formula()))),
      wave_number_(std::numbers::pi * domain.boundary_to_volume() / (2 * domain.dimension())) {}

double ExactAudit::scale_of(const Datum& datum) const {
  return datum.factor * height_ * std::pow(wave_number_, derivative_order({datum.left_side}));
}

Expr ExactAudit::supply(const Datum& datum) {
  Expr derived = solution_.put_into(datum.left_side);
  if (largest_size(values_on(datum.sampler, derived)) > kRoundingShare * scale_of(datum)) {
    supplied_.push_back(datum.name);
    supplies_source_ |= datum.sampler.normal.empty();
  }
  return derived;
}

void ExactAudit::note_corner_force(const Point& corner) {
  ++corner_forces_;
  supplied_.push_back("the force at the corner " + point_in_words(corner));
}

void ExactAudit::note_given(Datum datum, Expr given, std::vector<PatchLoad> patches) {
  given_.push_back({std::move(datum), std::move(given), std::move(patches)});
}

std::optional<std::string> ExactAudit::misfit(const Given& given) {
  const BoundarySampler& sampler = given.datum.sampler;
  std::vector<double> derived;
  try {
    derived = values_on(sampler, solution_.put_into(given.datum.left_side));
  } catch (const InputError&) {
    return std::nullopt;  // Too large to derive. The answer is compared with it in the end.
  }
  const std::size_t dimension = sampler.position.size();
  const std::vector<double> points = test_points(sampler, kAuditPoints);
  const auto point = [&](std::size_t i) {
    return std::span(points).subspan(i * dimension, dimension);
  };
  std::vector<double> stated = values_on(sampler, given.value);
  for (const PatchLoad& patch : given.patches) {
    const std::vector<double> load = values_on(sampler, patch.load);
    for (std::size_t i = 0; i < stated.size(); ++i) {
      if (patch.region.contains(point(i))) stated[i] += load[i];
    }
  }

  double widest_gap = kTypingShare * largest_size(stated) + kHarmlessShare * scale_of(given.datum);
  std::optional<std::string> words;
  for (std::size_t i = 0; i < stated.size(); ++i) {
    if (!(std::abs(stated[i] - derived[i]) > widest_gap)) continue;
    widest_gap = std::abs(stated[i] - derived[i]);
    words = fmt::format("at {} it makes {} {:.6g}, where the file gives {:.6g}",
                        point_in_words(point(i)), given.datum.name, derived[i] + 0.0, stated[i]);
  }
  return words;
}

void ExactAudit::conclude(Problem& problem) {
  problem.taken_from_exact = supplied_;
  if (supplied_.empty()) return;
  const auto objection = [&](const std::string& cause, std::string_view otherwise) {
    return solution_.field().message(fmt::format(
        R"({} {}, which the file leaves out, and so changes the answer. To compare with a formula, name it "reference" in place of "exact". {})",
        cause, in_words(supplied_, 4), otherwise));
  };
  for (const Given& given : given_) {
    if (const std::optional<std::string> words = misfit(given)) {
      return problem.doubts.push_back(objection(
          fmt::format("this formula does not solve the problem: {}. Yet it supplies", *words),
          "To use it as data, write it into their keys"));
    }
  }
  // A loaded plate on its supports is a whole problem, and a formula for other supports fits its
  // load just as well. A source and an exact solution are the usual test of other equations.
  if (supplies_source_ || problem.equation.order != 2) return;
  const Plate& plate = problem.equation.plate;
  const Expr& load = problem.equation.source;
  const bool gives_load =
      !given_.empty() && given_.front().datum.sampler.normal.empty() && !load.is_zero();
  const std::string cause = "this formula fits the load, but not the supports. It supplies";
  if (gives_load && problem.is_plate()) {
    problem.doubts.push_back(objection(cause, R"(To take the data from it, leave out "load" too)"));
  } else if ((gives_load && load.constant()) || !plate.patch_loads.empty() ||
             plate.point_loads.size() > corner_forces_) {
    problem.warnings.push_back(objection(cause, "If those data are meant, all is well"));
  }
}

}  // namespace biritz
