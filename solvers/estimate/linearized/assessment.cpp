#include "solvers/estimate/linearized/assessment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solvers/estimate/linearized/rounded_corners.h"
#include "solvers/estimate/linearized/uniqueness.h"
#include "solvers/estimate/linearized/unseen_data.h"
#include "solvers/estimate/linearized/window_error.h"
#include "solvers/neural/pinn/loss/scales.h"

namespace biritz {
namespace linearized {
namespace {

/// A term that no parameter moves shows in no correction, so what is left counts by itself too.
constexpr double kShareOfRough = 0.25;
/// The noise's error often lies in one or two modes, so it scatters as widely as a single draw.
constexpr double kMarginOfNoise = 2;
/// With a larger error, the linearised problem may be nothing like that of the solution.
constexpr double kLinearError = 0.05;
/// Beside its own variation, a field may be off by so many tolerances.
constexpr double kRoomInVariation = 10;
/// A field that varies by less than so many of its errors may well be constant.
constexpr double kLeastVariation = 2;

/// Each is the root of a mean square over all time, in the units of the fields.
struct ErrorParts {
  double found = 0;
  double left = 0;
  double misfit = 0;
  double noise = 0;

  /// From a mean square for each of `Sources`.
  explicit ErrorParts(std::span<const double> mean_squares) {
    const auto root_of = [&](int first, int count, int draws) {
      const auto own = mean_squares.subspan(first, count);
      return std::sqrt(std::reduce(own.begin(), own.end()) / draws);
    };
    found = kMargin * root_of(Sources::kFound, 1, 1);
    left = root_of(Sources::kLeft, Sources::kGroups, 1);
    misfit = kMargin * root_of(Sources::kMisfit, Sources::kDraws, Sources::kDraws);
    noise = kMarginOfNoise * root_of(Sources::kNoise, Sources::kDraws, Sources::kDraws);
  }

  [[nodiscard]] double of_fit() const { return found + left + misfit; }
};

/// Whether fields that are all 0 meet every equation and condition.
bool has_zero_solution(const Pde& pde) {
  return pde.data.empty() && std::ranges::all_of(pde.constraints, [&](const Constraint& each) {
           return without_fields(pde, each.residual).is_zero();
         });
}

bool is_finite(const WeightedRows& rows) {
  const auto is_number = [](double x) { return std::isfinite(x); };
  return std::ranges::all_of(rows.values, is_number) &&
         std::ranges::all_of(rows.jacobian, is_number);
}

class Assessor {
 public:
  Assessor(const Problem& problem, std::span<const TimeWindow> windows,
           const AssessmentOptions& options)
      : problem_(problem),
        windows_(windows),
        options_(options),
        random_(options.seed),
        by_field_(Sources::kCount, counted_fields(problem.pde)) {}

  Assessment run() {
    const pinn::Span whole = pinn::whole_span(problem_.pde);
    for (std::size_t index = 0; index < windows_.size(); ++index) {
      const pinn::Span span{index > 0 ? windows_[index - 1].end : whole.start,
                            problem_.pde.has_time ? windows_[index].end : whole.end};
      if (!add_window(index, span, span.length() / whole.length())) {
        return {.error = INFINITY,
                .window_shares = std::vector(windows_.size(), 1.0 / std::ssize(windows_)),
                .cause = "A residual is not finite at some points"};
      }
    }
    return conclude();
  }

 private:
  /// The term whose residuals do most harm in a window.
  struct Blame {
    std::string term;
    double harm = 0;  ///< That of all its terms, as a mean square over all time.
  };

  [[nodiscard]] int group_of(std::size_t window) const {
    return static_cast<int>(window * Sources::kGroups / windows_.size());
  }

  /// `share` is the span's, of all time. Returns whether its residuals are finite.
  bool add_window(std::size_t index, pinn::Span span, double share) {
    const Pde& pde = problem_.pde;
    const TimeWindow& window = windows_[index];
    const pinn::Terms terms =
        terms_on(problem_, span, index > 0 ? std::optional(windows_[index - 1]) : std::nullopt);
    ++options_.seed;
    const ErrorEquation equation = error_equation(problem_, terms, window, options_);
    if (!is_finite(equation.terms) || !is_finite(equation.unknowns)) return false;
    Corrector corrector(equation, options_.threads);
    corrector.set_damping(kLeastDamping);
    if (!freedom_) freedom_ = find_missing_condition(problem_, span, window);
    if (!freedom_) freedom_ = find_freedom(problem_, corrector, random_);
    WindowError error =
        window_error(pde, terms, equation, corrector, inherited_, group_of(index), random_);
    inherited_ = std::move(error.changes);
    constants_ = std::move(error.constants);
    add_scaled(share, error.mean_squares.entries(), by_field_.entries());
    for (int field = 0; field < by_field_.columns(); ++field) {
      add_scaled(share, error.mean_squares.column(field), mean_squares_);
    }
    spreads_.emplace_back(share, equation.fields);
    rough_ += share * std::pow(error.of_rough_residuals, 2);

    sizes_.clear();
    for (int block = 0; block < equation.unknowns.blocks(); ++block) {
      sizes_.push_back(
          norm_of(equation.unknowns.block(std::span(equation.unknowns.values), block)));
    }
    size_ += share * std::pow(norm_of(std::span(sizes_).first(counted_fields(pde))), 2);
    for (int field = 0; field < counted_fields(pde); ++field) {
      reach_ += share / std::pow(equation.unknown_weights[field], 2);
    }
    unseen_ = std::ranges::max({unseen_, find_unseen_data(problem_, terms, window, sizes_),
                                find_rounded_corners(problem_, span, window, sizes_)},
                               {}, &UnseenData::error);
    const pinn::LossTerm& worst =
        terms.list[std::ranges::max_element(error.harms) - error.harms.begin()];
    blames_.push_back({in_words(worst, span),
                       share * std::pow(std::reduce(error.harms.begin(), error.harms.end()), 2)});
    return true;
  }

  [[nodiscard]] std::string in_words(const pinn::LossTerm& term, pinn::Span span) const {
    const std::vector<Constraint>& constraints = problem_.pde.constraints;
    std::string words = term.name;
    if (term.origin && *term.origin < std::ssize(constraints) &&
        !constraints[*term.origin].text.empty()) {
      words += fmt::format(" ({})", constraints[*term.origin].text);
    }
    if (term.origin && *term.origin >= std::ssize(constraints)) {
      words +=
          term.noise == 0
              ? R"(. If these values are noisy, give their standard deviation as "noise")"
              : R"(. Their "noise" may be larger than stated, or the equation may not fit them)";
    }
    if (windows_.size() > 1)
      words += fmt::format(", from t = {:.4g} to {:.4g}", span.start, span.end);
    return words;
  }

  /// Beside the size of all fields. An error of 0 stays 0, even if they are 0 too.
  [[nodiscard]] double relative(double error) const {
    return error == 0 ? 0 : error / std::sqrt(size_);
  }

  /// The standard deviation over all time.
  [[nodiscard]] double variation_of(int field) const {
    double mean = 0;
    for (const auto& [share, fields] : spreads_) mean += share * fields[field].offset;
    double variation = 0;
    for (const auto& [share, fields] : spreads_) {
      const double own = std::hypot(fields[field].offset - mean, fields[field].size);
      variation = std::hypot(variation, std::sqrt(share) * own);
    }
    return variation;
  }

  /// A field that may be constant, or a constant that may be 0, has no size to go by, but may as
  /// well be wholly wrong. So it is judged by the size that the problem suggests for it.
  [[nodiscard]] double unit_of(std::size_t unknown, double size, double error) {
    if (!(size < kLeastVariation * error)) return size;
    if (expected_.empty())
      expected_ = expected_scales(problem_, terms_on(problem_, pinn::whole_span(problem_.pde), {}));
    return std::max(size, expected_[unknown].size / kRoomInVariation);
  }

  void find_least_resolved_field(Assessment& result) {
    for (int field = 0; field < by_field_.columns(); ++field) {
      const ErrorParts parts(by_field_.column(field));
      const double excess = parts.of_fit() - parts.noise;
      const double unit = unit_of(field, variation_of(field), excess);
      if (const double error = excess / unit; error > result.error_of_variation) {
        result.error_of_variation = error;
        result.least_resolved_field = problem_.pde.fields[field].name;
      }
    }
  }

  /// A group's effect on all later times is known, and is shared by what each window does itself.
  [[nodiscard]] std::vector<double> window_shares() const {
    std::vector<double> of_groups(Sources::kGroups);
    for (std::size_t i = 0; i < blames_.size(); ++i) of_groups[group_of(i)] += blames_[i].harm;
    std::vector<double> shares;
    for (std::size_t i = 0; i < blames_.size(); ++i) {
      const double share = blames_[i].harm / of_groups[group_of(i)] *
                           mean_squares_[Sources::kLeft + group_of(i)] /
                           std::pow(ErrorParts(mean_squares_).left, 2);
      shares.push_back(std::isfinite(share) ? share : 1.0 / std::ssize(blames_));
    }
    return shares;
  }

  [[nodiscard]] Assessment conclude() {
    ErrorParts parts(mean_squares_);
    parts.left = std::max(parts.left, kShareOfRough * std::sqrt(rough_));
    const double of_fit = relative(parts.of_fit());
    Assessment result{.error_from_noise = relative(parts.noise), .window_shares = window_shares()};
    find_least_resolved_field(result);
    result.error = std::hypot(of_fit, result.error_from_noise) + unseen_.error;
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      const auto [constant_of_fit, of_noise] = constants_[i];
      const std::size_t unknown = problem_.pde.fields.size() + i;
      const double size = std::max(sizes_[unknown], std::abs(problem_.pde.parameters[i].start));
      // Training need not go on far below the noise.
      const double excess = constant_of_fit - of_noise;
      result.error_of_parameters =
          std::max(result.error_of_parameters, excess / unit_of(unknown, size, excess));
      result.deviations.push_back(std::hypot(constant_of_fit, of_noise));
    }
    name_cause(of_fit, result);
    return result;
  }

  /// Whether the fields are next to nothing, beside what their parameters can make of them.
  [[nodiscard]] bool has_vanished() const { return size_ < 1e-6 * reach_; }

  void name_cause(double of_fit, Assessment& result) const {
    const double tolerance = options_.tolerance;
    if (has_zero_solution(problem_.pde) && has_vanished()) {
      result.cause =
          "The answer is 0, which solves the problem but has no relative error. For another "
          "solution, "
          "add a constraint that fixes its size, such as on integral(u^2) or on a value";
      result.is_final = true;
    } else if (freedom_) {
      result.error = std::max(result.error, 1.0);
      result.cause = *freedom_;
      result.is_final = relative(std::sqrt(rough_)) < tolerance;
    } else if (unseen_.error > std::min(of_fit, kLinearError) && unseen_.error > tolerance / 2) {
      result.cause = unseen_.cause;
      result.is_final = unseen_.error > std::max(tolerance, std::min(10 * of_fit, 0.5));
    } else if (result.error_from_noise > std::max(of_fit / 2, tolerance) &&
               of_fit < 10 * kLinearError) {
      result.cause = fmt::format(
          "The noise of the data alone leaves an error of about {:.2g}. Give more data, or a "
          "larger tolerance",
          result.error_from_noise);
      result.is_final = of_fit < result.error_from_noise;
    } else {
      const std::vector<double>& shares = result.window_shares;
      result.cause = "The term that is stuck is " +
                     blames_[std::ranges::max_element(shares) - shares.begin()].term;
    }
  }

  const Problem& problem_;
  std::span<const TimeWindow> windows_;
  AssessmentOptions options_;
  std::mt19937_64 random_;

  // Of the last window so far.
  Matrix inherited_;
  std::vector<ParameterError> constants_;
  std::vector<double> sizes_;  ///< The root mean square of each field, and then of each constant.

  // Mean squares over all time.
  std::vector<double> mean_squares_ = std::vector<double>(Sources::kCount);
  Matrix by_field_;  ///< The same, in a column for each field.
  double rough_ = 0;
  double size_ = 0;   ///< Of the fields.
  double reach_ = 0;  ///< How far a unit change of the parameters moves them.

  /// For each window, its share of the time and how its fields vary.
  std::vector<std::pair<double, std::vector<pinn::Scale>>> spreads_;
  std::vector<Blame> blames_;  ///< By window.
  std::optional<std::string> freedom_;
  UnseenData unseen_;
  std::vector<pinn::Scale> expected_;  ///< Empty until `unit_of` needs them.
};

}  // namespace
}  // namespace linearized

double Assessment::worst_error() const {
  return std::max({error, error_of_parameters, error_of_variation / linearized::kRoomInVariation});
}

std::string Assessment::shortfall(double tolerance) const {
  const auto words = [](double size, const std::string& where, double limit) {
    return fmt::format("an estimated error of {:.3g}{}, which is over {:g}", size, where, limit);
  };
  if (error > tolerance) return words(error, "", tolerance);
  if (error_of_parameters > tolerance)
    return words(error_of_parameters, " in a parameter", tolerance);
  return words(error_of_variation, " in the variation of " + least_resolved_field,
               linearized::kRoomInVariation * tolerance);
}

Assessment assess(const Problem& problem, std::span<const TimeWindow> windows,
                  const AssessmentOptions& options) {
  Problem assessed = linearized::with_small_parts_apart(problem);
  assessed.solver.boundary_points.reset();  // They are training's.
  return linearized::Assessor(assessed, windows, options).run();
}

}  // namespace biritz
