#include "solvers/estimate/linearized/assessment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/estimate/linearized/unseen_data.h"
#include "solvers/estimate/linearized/window_error.h"

namespace biritz {
namespace linearized {
namespace {

bool is_finite(const Rows& rows) {
  return std::isfinite(norm_of(rows.values)) &&
         std::ranges::all_of(rows.jacobian, [](double slope) { return std::isfinite(slope); });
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
      if (std::optional<Assessment> refusal =
              add_window(index, span, span.length() / whole.length())) {
        refusal->window_shares.assign(windows_.size(), 1 / static_cast<double>(windows_.size()));
        return *refusal;
      }
    }
    return conclude();
  }

 private:
  [[nodiscard]] int group_of(std::size_t window) const {
    return static_cast<int>(window * Sources::kGroups / windows_.size());
  }

  std::optional<Assessment> add_window(std::size_t index, pinn::Span span, double share) {
    const TimeWindow& window = windows_[index];
    const pinn::Terms terms =
        terms_on(problem_, span, index > 0 ? std::optional(windows_[index - 1]) : std::nullopt);
    ++options_.seed;
    const ErrorEquation equation = error_equation(problem_, terms, window, options_);
    if (!is_finite(equation.terms) || !is_finite(equation.unknowns)) {
      return Assessment{.error = INFINITY, .cause = "A residual is not finite at some points"};
    }
    Corrector corrector(equation, options_.threads);
    WindowError error = window_error(problem_.pde, terms, equation, corrector, inherited_,
                                     group_of(index), random_);
    inherited_ = std::move(error.changes);
    add_scaled(share, error.mean_squares, mean_squares_);
    rough_ += share * std::pow(error.of_rough_residuals, 2);
    constants_ = error.constants;
    std::vector<double> sizes;
    for (int block = 0; block < equation.unknowns.blocks(); ++block) {
      sizes.push_back(norm_of(equation.unknowns.block(std::span(equation.unknowns.values), block)));
    }
    size_ += share * std::pow(norm_of(std::span(sizes).first(problem_.pde.fields.size())), 2);
    constant_sizes_.assign(sizes.begin() + std::ssize(problem_.pde.fields), sizes.end());
    const UnseenData unseen = find_unseen_data(problem_, terms, window, sizes);
    if (unseen.error > options_.tolerance)
      return Assessment{.error = unseen.error, .cause = unseen.cause};
    const auto worst = std::ranges::max_element(error.harms);
    blames_.push_back({terms.list[worst - error.harms.begin()].name, span,
                       share * std::pow(std::reduce(error.harms.begin(), error.harms.end()), 2)});
    return std::nullopt;
  }

  [[nodiscard]] double relative(int first, int count, double divisor = 1) const {
    const auto own = std::span(mean_squares_).subspan(first, count);
    const double sum = std::reduce(own.begin(), own.end());
    return sum == 0 ? 0 : std::sqrt(sum / divisor / size_);
  }

  [[nodiscard]] std::vector<double> window_shares() const {
    std::vector<double> of_groups(Sources::kGroups);
    for (std::size_t i = 0; i < blames_.size(); ++i) of_groups[group_of(i)] += blames_[i].harm;
    std::vector<double> shares;
    for (std::size_t i = 0; i < blames_.size(); ++i) {
      const double share = blames_[i].harm / of_groups[group_of(i)] *
                           std::pow(relative(Sources::kLeft + group_of(i), 1) /
                                        relative(Sources::kLeft, Sources::kGroups),
                                    2);
      shares.push_back(std::isfinite(share) ? share : 1 / static_cast<double>(blames_.size()));
    }
    return shares;
  }

  [[nodiscard]] Assessment conclude() const {
    const double found = relative(Sources::kFound, 1);
    const double scatter = relative(Sources::kScatter, Sources::kDraws, Sources::kDraws);
    const double left = relative(Sources::kLeft, Sources::kGroups);
    Assessment result{
        .error_from_noise = relative(Sources::kNoise, Sources::kDraws, Sources::kDraws),
        .window_shares = window_shares()};
    result.error = std::hypot(1.3 * found + scatter + 0.1 * left, result.error_from_noise);
    for (std::size_t i = 0; i < constants_.size(); ++i) {
      const double size = std::max(constant_sizes_[i], std::abs(problem_.pde.parameters[i].start));
      result.error_of_parameters =
          std::max(result.error_of_parameters, constants_[i].of_fit / size);
      result.deviations.push_back(std::hypot(constants_[i].of_fit, constants_[i].of_noise));
    }
    const Blame& blame =
        blames_[std::ranges::max_element(result.window_shares) - result.window_shares.begin()];
    result.cause = "The term that is stuck is " + blame.term;
    return result;
  }

  struct Blame {
    std::string term;
    pinn::Span span;
    double harm = 0;
  };

  const Problem& problem_;
  std::span<const TimeWindow> windows_;
  AssessmentOptions options_;
  std::mt19937_64 random_;
  Matrix inherited_;
  std::vector<double> mean_squares_ = std::vector<double>(Sources::kCount);
  double rough_ = 0;
  double size_ = 0;  ///< The mean square of the fields.
  std::vector<ConstantError> constants_;
  std::vector<double> constant_sizes_;
  std::vector<Blame> blames_;  ///< By window.
};

}  // namespace
}  // namespace linearized

Assessment assess(const Problem& problem, std::span<const TimeWindow> windows,
                  const AssessmentOptions& options) {
  return linearized::Assessor(problem, windows, options).run();
}

}  // namespace biritz
