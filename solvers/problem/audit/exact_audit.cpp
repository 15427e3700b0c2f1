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

std::vector<double> values_on(const Sampler& sampler, const Expr& expression) {
  return sample(sampler.points(kAuditPoints), {expression}, 0);
}

/// Passes over NaN.
double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::fmax(largest, std::abs(value));
  return largest;
}

}  // namespace

ExactAudit::ExactAudit(const Expr& u, const Domain& domain)
    : height_(largest_size(values_on(interior_sampler(domain), u))),
      wave_number_(std::numbers::pi * domain.boundary_to_volume() / (2 * domain.dimension())) {}

double ExactAudit::scale_of(const Datum& datum) const {
  return datum.factor * height_ * std::pow(wave_number_, datum.order);
}

void ExactAudit::note_derived(const Datum& datum, const Expr& derived) {
  if (largest_size(values_on(datum.sampler, derived)) > kRoundingShare * scale_of(datum)) {
    note_supplied(datum.name);
  }
}

void ExactAudit::note_given(Datum datum, Expr given, std::vector<PatchLoad> patches,
                            std::function<Expr()> derive) {
  given_.push_back({std::move(datum), std::move(given), std::move(patches), std::move(derive)});
}

std::optional<std::string> ExactAudit::misfit(const Given& given) const {
  const Sampler& sampler = given.datum.sampler;
  std::vector<double> derived;
  try {
    derived = values_on(sampler, given.derive());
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

std::optional<std::string> ExactAudit::doubt(const JsonField& exact) const {
  if (supplied_.empty()) return std::nullopt;
  for (const Given& given : given_) {
    const std::optional<std::string> words = misfit(given);
    if (!words) continue;
    return exact.message(fmt::format(
        R"(this formula does not solve the problem: {}. Yet it would supply {}, which the file leaves out, and so change the answer. To compare with a formula, name it "reference" in place of "exact". To use it as data, write it into their keys)",
        *words, in_words(supplied_, 4)));
  }
  return std::nullopt;
}

}  // namespace biritz
