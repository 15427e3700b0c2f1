#include "engine/newton/damped_step.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace biritz::newton {
namespace {

/// How far along the path to try, and what the damping is multiplied by if that is best.
struct Trial {
  double length;
  double damping_factor;
};

constexpr std::array kTrials{Trial{1, 1.0 / 3}, Trial{0.5, 1}, Trial{0.25, 2}, Trial{0.1, 4}};
constexpr double kFactorOnFailure = 8;
constexpr double kLeastDamping = 1e-12;
constexpr double kMostDamping = 1e30;
/// Below this, the damping would underflow.
constexpr double kNegligibleLoss = 1e-290;

/// The share of the step over which the residuals' curvature is measured.
constexpr double kProbeLength = 0.1;

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// start − t·velocity − ½t²·acceleration.
///
/// A network's good weights lie in narrow curved valleys, which a straight step soon leaves. The
/// second term bends it so that the residuals change linearly (geodesic acceleration, by Transtrum
/// and Sethna). It costs two evaluations and a solve, and saves most of the steps.
class CurvedPath {
 public:
  CurvedPath(LinearSystem& system, std::vector<double> start, const std::vector<double>& residuals)
      : start_(std::move(start)),
        velocity_(system.solve(residuals)),
        acceleration_(velocity_.size()) {
    const std::vector<double> ahead = system.residuals_at(at(kProbeLength));
    const std::vector<double> behind = system.residuals_at(at(-kProbeLength));
    std::vector<double> curvature(residuals.size());
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      curvature[i] = (ahead[i] - 2 * residuals[i] + behind[i]) / (kProbeLength * kProbeLength);
      expected_loss_ += std::pow(residuals[i] + (ahead[i] - behind[i]) / (2 * kProbeLength), 2);
    }
    // A probe may leave the range in which a user's residual is defined.
    if (std::isfinite(expected_loss_)) acceleration_ = system.solve(curvature);
  }

  /// Some Cholesky routines pass a NaN on instead of failing.
  [[nodiscard]] bool is_finite() const { return !std::isnan(sum_of_squares(velocity_)); }

  /// At t = 1, if the residuals were linear.
  [[nodiscard]] double expected_loss() const { return expected_loss_; }

  [[nodiscard]] std::vector<double> at(double t) const {
    std::vector<double> point = start_;
    for (std::size_t i = 0; i < velocity_.size(); ++i) {
      point[i] -= t * (velocity_[i] + t / 2 * acceleration_[i]);
    }
    return point;
  }

 private:
  std::vector<double> start_;
  std::vector<double> velocity_;
  std::vector<double> acceleration_;
  double expected_loss_ = 0;
};

/// Shortens the step for as long as that lowers the loss further.
std::optional<Trial> best_trial(LinearSystem& system, const CurvedPath& path, double loss) {
  std::optional<Trial> best;
  for (const Trial& trial : kTrials) {
    const std::vector<double> point = path.at(trial.length);
    // tanh hides an infinite weight from the loss.
    if (!std::isfinite(sum_of_squares(point))) continue;
    const double reached = sum_of_squares(system.residuals_at(point));
    if (reached < loss) {
      loss = reached;
      best = trial;
    } else if (best) {
      break;
    }
  }
  return best;
}

}  // namespace

std::optional<double> take_damped_step(LinearSystem& system, const std::vector<double>& residuals,
                                       std::vector<double>& parameters, double& damping,
                                       double least_remainder) {
  const double loss = sum_of_squares(residuals);
  if (!std::isfinite(loss)) return std::nullopt;
  if (loss < kNegligibleLoss) return loss;

  system.linearize_at(parameters);
  double shift = std::max(damping, kLeastDamping) * loss;
  while (!system.factorize(shift)) {
    if (shift > kMostDamping * std::max(loss, 1.0)) return std::nullopt;
    shift *= kFactorOnFailure;
  }

  const CurvedPath path(system, parameters, residuals);
  if (!path.is_finite()) return std::nullopt;
  const std::optional<Trial> best = best_trial(system, path, loss);
  if (best) parameters = path.at(best->length);
  double factor = best ? best->damping_factor : kFactorOnFailure;
  if (path.expected_loss() < least_remainder * loss) factor = std::max(factor, 2.0);
  damping = std::clamp(factor * shift / loss, kLeastDamping, kMostDamping);
  return loss;
}

}  // namespace biritz::newton
