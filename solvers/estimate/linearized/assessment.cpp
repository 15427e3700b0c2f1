#include "solvers/estimate/linearized/assessment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solvers/estimate/linearized/uniqueness.h"
#include "solvers/estimate/linearized/unseen_data.h"
#include "solvers/estimate/linearized/window_error.h"

namespace biritz {
namespace linearized {
namespace {

/// A term that no parameter moves shows in no correction, so what is left counts by itself too.
constexpr double kShareOfRough = 0.25;
/// With a larger error, the linearised problem may be nothing like that of the solution.
constexpr double kLinearError = 0.05;

bool is_finite(const WeightedRows& rows) {
  const auto is_number = [](double x) { return std::isfinite(x); };
  return std::ranges::all_of(rows.values, is_number) &&
         std::ranges::all_of(rows.jacobian, is_number);
}

class Assessor {
 public:
  Assessor(const Problem& problem, std::span<const TimeWindow> windows,
           const AssessmentOptions& options)
      : problem_(problem), windows_(windows), options_(options), random_(options.seed) {}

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
    add_scaled(share, error.mean_squares, mean_squares_);
    rough_ += share * std::pow(error.of_rough_residuals, 2);

    sizes_.clear();
    for (int block = 0; block < equation.unknowns.blocks(); ++block) {
      sizes_.push_back(
          norm_of(equation.unknowns.block(std::span(equation.unknowns.values), block)));
    }
    size_ +=
        share *
        std::pow(norm_of(std::span(sizes_).first(pde.fields.size() - pde.auxiliary_fields)), 2);
    unseen_ = std::ranges::max(unseen_, find_unseen_data(problem_, terms, window, sizes_), {},
                               &UnseenData::error);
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
    if (windows_.size() > 1)
      words += fmt::format(", from t = {:.4g} to {:.4g}", span.start, span.end);
    return words;
  }

  /// A mean square as a relative error. It is 0 even if the fields are 0 too.
  [[nodiscard]] double relative(double mean_square) const {
    return mean_square == 0 ? 0 : std::sqrt(mean_square / size_);
  }
  [[nodiscard]] double total_of(int first_source, int count) const {
    const auto own = std::span(mean_squares_).subspan(first_source, count);
    return std::reduce(own.begin(), own.end());
  }

  /// A group's effect on all later times is known, and is shared by what each window does itself.
  [[nodiscard]] std::vector<double> window_shares() const {
    std::vector<double> of_groups(Sources::kGroups);
    for (std::size_t i = 0; i < blames_.size(); ++i) of_groups[group_of(i)] += blames_[i].harm;
    std::vector<double> shares;
    for (std::size_t i = 0; i < blames_.size(); ++i) {
      const double share = blames_[i].harm / of_groups[group_of(i)] *
                           mean_squares_[Sources::kLeft + group_of(i)] /
                           total_of(Sources::kLeft, Sources::kGroups);
      shares.push_back(std::isfinite(share) ? share : 1.0 / std::ssize(blames_));
    }
    return shares;
  }

  [[nodiscard]] Assessment conclude() const {
    const double left = std::max(relative(total_of(Sources::kLeft, Sources::kGroups)),
                                 kShareOfRough * relative(rough_));
    const double misfit = relative(total_of(Sources::kMisfit, Sources::kDraws) / Sources::kDraws);
    const double of_fit =
        kMargin * relative(mean_squares_[Sources::kFound]) + left + kMargin * misfit;
    Assessment result{
        .error_from_noise =
            kMargin * relative(total_of(Sources::kNoise, Sources::kDraws) / Sources::kDraws),
        .window_shares = window_shares()};
    result.error = std::hypot(of_fit, result.error_from_noise) + unseen_.error;
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      const auto [constant_of_fit, of_noise] = constants_[i];
      const double size = std::max(sizes_[problem_.pde.fields.size() + i],
                                   std::abs(problem_.pde.parameters[i].start));
      // Training need not go on far below the noise.
      result.error_of_parameters =
          std::max(result.error_of_parameters, (constant_of_fit - of_noise) / size);
      result.deviations.push_back(std::hypot(constant_of_fit, of_noise));
    }
    name_cause(of_fit, result);
    return result;
  }

  void name_cause(double of_fit, Assessment& result) const {
    const double tolerance = options_.tolerance;
    if (freedom_) {
      result.error = std::max(result.error, 1.0);
      result.cause = *freedom_;
      result.is_final = relative(rough_) < tolerance;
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
  double rough_ = 0;
  double size_ = 0;  ///< Of the fields.

  std::vector<Blame> blames_;  ///< By window.
  std::optional<std::string> freedom_;
  UnseenData unseen_;
};

}  // namespace
}  // namespace linearized

Assessment assess(const Problem& problem, std::span<const TimeWindow> windows,
                  const AssessmentOptions& options) {
  return linearized::Assessor(linearized::with_small_parts_apart(problem), windows, options).run();
}

}  // namespace biritz
