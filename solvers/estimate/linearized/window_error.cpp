#include "solvers/estimate/linearized/window_error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/linalg/dense.h"

namespace biritz::linearized {
namespace {

/// By so many standard deviations, the misfit of data may exceed their noise and still be noise.
constexpr double kMostBadLuck = 3;

class WindowAnalysis {
 public:
  WindowAnalysis(const Pde& pde, const pinn::Terms& terms, const ErrorEquation& equation,
                 Corrector& corrector, std::mt19937_64& random)
      : pde_(pde),
        terms_(terms),
        equation_(equation),
        rows_(equation.terms),
        corrector_(corrector),
        random_(random),
        field_rows_(static_cast<int>(equation.unknowns.first[counted_fields(pde)])),
        noise_(rows_.count()),
        misfit_(noise_),
        left_(noise_) {
    for (int term = 0; term < rows_.blocks(); ++term) {
      const std::span<double> own = rows_.block(std::span(noise_), term);
      std::ranges::fill(
          own, equation.term_weights[term] * terms.list[term].noise / std::sqrt(own.size()));
    }
  }

  WindowError run(const Matrix& inherited, int group) {
    // Where the data are noisy, they cannot tell apart changes of the usual size of a parameter.
    const double prior = std::ranges::max(noise_);
    if (prior > 0) corrector_.set_damping(kLeastDamping, prior * prior);
    Matrix sides(rows_.count(), Sources::kCount);
    if (inherited.rows() > 0) {
      cpu::multiply(rows_.columns(equation_.parameters, inherited.rows()), inherited.view(),
                    sides.view(), false, 1);
    }
    add_scaled(-1, rows_.values, sides.column(Sources::kFound));
    find_left_over(sides.column(Sources::kFound));
    for (int draw = 0; draw < Sources::kDraws; ++draw) {
      add_with_random_signs(misfit_, sides.column(Sources::kMisfit + draw));
      add_with_random_signs(noise_, sides.column(Sources::kNoise + draw));
    }
    WindowError error;
    const Matrix worst = most_harmful(error.harms);
    double moves = 0;
    for (int field = 0; field < counted_fields(pde_); ++field)
      moves = std::hypot(moves, 1 / equation_.unknown_weights[field]);
    error.of_rough_residuals = moves * norm_of(left_);
    // What one window leaves has nothing to do with what the next does.
    add_scaled((random_() % 2 == 0 ? 1 : -1) * share_of_worst(error), worst.entries(),
               sides.column(Sources::kLeft + group));
    for (double& side : sides.entries()) side = -side;
    error.changes = corrector_.changes_for(sides);
    if (prior > 0) {
      // What the data cannot tell is as uncertain as it was without them.
      const Matrix unknown =
          corrector_.solve(random_signs(equation_.parameters, Sources::kDraws, random_));
      add_scaled(prior * prior, unknown.entries(),
                 error.changes.entries().subspan(Sources::kNoise * equation_.parameters));
    }
    const Matrix errors = corrector_.errors_of(error.changes);
    error.mean_squares = Matrix(Sources::kCount, counted_fields(pde_));
    for (int field = 0; field < error.mean_squares.columns(); ++field) {
      for (int source = 0; source < Sources::kCount; ++source) {
        error.mean_squares(source, field) =
            std::pow(norm_of(equation_.unknowns.block(errors.column(source), field)), 2);
      }
    }
    for (auto row = static_cast<int>(equation_.unknowns.first[pde_.fields.size()]);
         row < errors.rows(); ++row) {
      error.constants.push_back(of_constant(row, errors(row, Sources::kFound)));
    }
    return error;
  }

 private:
  void find_left_over(std::span<const double> side) {
    Matrix found(rows_.count(), 1);
    std::ranges::copy(side, found.entries().begin());
    const Matrix removed = corrector_.residuals_of(corrector_.changes_for(found));
    for (int row = 0; row < rows_.count(); ++row)
      left_[row] = std::abs(side[row] - removed(row, 0));
    for (int term = 0; term < rows_.blocks(); ++term) {
      if (terms_.sites[terms_.list[term].site].rows == 0) continue;
      // Measured values hold only at their points, so nothing hides between those.
      const std::span<double> own = rows_.block(std::span(left_), term);
      // The mean square of n draws of the noise scatters by √(2/n) of itself.
      const double bad_luck = std::sqrt(1 + kMostBadLuck * std::sqrt(2.0 / std::ssize(own)));
      const double explained =
          bad_luck * norm_of(rows_.block(std::span(noise_), term)) / norm_of(own);
      add_scaled(std::sqrt(std::fmax(0, 1 - explained * explained)), own,
                 rows_.block(std::span(misfit_), term));
      std::ranges::fill(own, 0);
    }
  }

  /// What is left is rough, and its signs are far from the worst, unless it is that of a wave which
  /// the networks cannot follow. Such a wave may be slow and ripple, which shows in the residuals
  /// at its full size, or be swift and fade, which takes only small ones.
  [[nodiscard]] double share_of_worst(const WindowError& error) const {
    if (!pde_.has_time) return 0.5;
    const double of_ripple =
        kMargin * error.of_rough_residuals / std::reduce(error.harms.begin(), error.harms.end());
    return std::clamp(std::fmax(equation_.swiftness / 10, of_ripple), 0.3, kMargin);
  }

  void add_with_random_signs(std::span<const double> sizes, std::span<double> sum) {
    for (std::size_t row = 0; row < sum.size(); ++row) {
      sum[row] += random_() % 2 == 0 ? sizes[row] : -sizes[row];
    }
  }

  /// Residuals of the sizes that are left, with the signs that cause the largest error. In time,
  /// that integrates their magnitude with the growth that the equation has.
  Matrix most_harmful(std::vector<double>& harms) {
    constexpr int kIterations = 3;
    Matrix residuals(rows_.count(), 1);
    Matrix influence;
    Matrix errors = random_signs(equation_.unknowns.count(), 1, random_);
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      if (iteration > 0) errors = corrector_.errors_of(corrector_.changes_for(residuals));
      std::ranges::fill(errors.entries().subspan(field_rows_), 0);
      influence = corrector_.influence_on(errors);
      std::ranges::transform(left_, influence.entries(), residuals.entries().begin(),
                             [](double size, double way) { return std::copysign(size, way); });
    }
    const double unit = norm_of(errors.entries());
    for (int term = 0; term < rows_.blocks(); ++term) {
      double& harm = harms.emplace_back();
      for (auto row = static_cast<int>(rows_.first[term]); row < rows_.first[term + 1] && unit > 0;
           ++row) {
        harm += (left_[row] + misfit_[row]) * std::abs(influence(row, 0)) / unit;
      }
    }
    return residuals;
  }

  [[nodiscard]] ParameterError of_constant(int row, double found) const {
    Matrix unit(equation_.unknowns.count(), 1);
    unit(row, 0) = 1;
    const Matrix influence = corrector_.influence_on(unit);
    ParameterError error;
    double scatter = 0;
    for (int i = 0; i < rows_.count(); ++i) {
      scatter = std::hypot(scatter, influence(i, 0) * (left_[i] + misfit_[i]));
      error.of_noise = std::hypot(error.of_noise, influence(i, 0) * noise_[i]);
    }
    error.of_fit = kMargin * std::abs(found) + 2 * scatter;
    return error;
  }

  const Pde& pde_;
  const pinn::Terms& terms_;
  const ErrorEquation& equation_;
  const WeightedRows& rows_;
  Corrector& corrector_;
  std::mt19937_64& random_;
  int field_rows_;  ///< Of the fields whose errors count.
  // Each has a size for each row.
  std::vector<double> noise_;   ///< The standard deviation.
  std::vector<double> misfit_;  ///< Of the data after the correction, less their noise.
  std::vector<double> left_;    ///< Of the other residuals after the correction.
};

}  // namespace

WindowError window_error(const Pde& pde, const pinn::Terms& terms, const ErrorEquation& equation,
                         Corrector& corrector, const Matrix& inherited, int group,
                         std::mt19937_64& random) {
  return WindowAnalysis(pde, terms, equation, corrector, random).run(inherited, group);
}

}  // namespace biritz::linearized
