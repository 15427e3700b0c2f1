#include "engine/newton/damped_step.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/linalg/matrix.h"

namespace biritz::newton {
namespace {

/// How far along the path to try, and what the damping is multiplied by if that is best.
struct Trial {
  double length;
  double damping_factor;
};

constexpr std::array kTrials{Trial{1, 0.5}, Trial{0.5, 1.5}, Trial{0.25, 2}, Trial{0.1, 4}};
constexpr double kFactorOnFailure = 8;
constexpr double kLeastDamping = 1e-12;
constexpr double kMostDamping = 1e30;
/// Below this, the damping would underflow.
constexpr double kNegligibleLoss = 1e-290;

/// The share of the step over which the residuals' curvature is measured.
constexpr double kProbeLength = 0.1;

constexpr int kMostCorrections = 8;
/// A correction is the last once it leaves less than this share of the forecast gain unwon.
constexpr double kNegligibleShortfall = 0.1;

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
  CurvedPath(LinearSystem& system, std::vector<double> start, std::vector<double> residuals)
      : start_(std::move(start)),
        velocity_(system.solve(residuals)),
        acceleration_(velocity_.size()),
        residuals_(std::move(residuals)),
        slopes_(residuals_.size()) {
    const std::vector<double> ahead = system.residuals_at(at(kProbeLength));
    const std::vector<double> behind = system.residuals_at(at(-kProbeLength));
    std::vector<double> curvature(slopes_.size());
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      curvature[i] = (ahead[i] - 2 * residuals_[i] + behind[i]) / (kProbeLength * kProbeLength);
      slopes_[i] = (ahead[i] - behind[i]) / (2 * kProbeLength);
    }
    // A probe may leave the range in which a user's residual is defined.
    if (std::isfinite(sum_of_squares(slopes_))) acceleration_ = system.solve(curvature);
  }

  /// Some Cholesky routines pass a NaN on instead of failing.
  [[nodiscard]] bool is_finite() const { return !std::isnan(sum_of_squares(velocity_)); }

  /// The residuals at t, if they were linear.
  [[nodiscard]] std::vector<double> forecast(double t) const {
    std::vector<double> residuals = residuals_;
    add_scaled(t, slopes_, residuals);
    return residuals;
  }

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
  std::vector<double> residuals_;
  std::vector<double> slopes_;
};

/// A point near the path at t whose loss is below `loss`, if there is one.
///
/// The path follows its valley only to the second order. Each correction removes, with the same
/// factorisation, most of what the residuals differ from their forecast. It costs a few percent of
/// a step, and lets steps be several times as long.
std::optional<std::vector<double>> better_point(LinearSystem& system, const CurvedPath& path,
                                                double t, double loss) {
  const std::vector<double> forecast = path.forecast(t);
  const double hoped = sum_of_squares(forecast);
  const double gain = loss - hoped;
  std::optional<std::vector<double>> best;
  std::vector<double> point = path.at(t);
  double last_shortfall = INFINITY;
  // tanh hides an infinite weight from the loss.
  for (int left = kMostCorrections; std::isfinite(sum_of_squares(point)); --left) {
    std::vector<double> residuals = system.residuals_at(point);
    const double reached = sum_of_squares(residuals);
    if (reached < loss) {
      loss = reached;
      best = point;
    }
    const double shortfall = reached - hoped;
    const double rate = shortfall / last_shortfall;
    const bool may_pay = rate < 1 - kNegligibleShortfall && shortfall * std::pow(rate, left) < gain;
    if (left == 0 || !may_pay || shortfall < kNegligibleShortfall * gain) break;
    last_shortfall = shortfall;
    add_scaled(-1, forecast, residuals);
    add_scaled(-1, system.solve(residuals), point);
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
  double factor = kFactorOnFailure;
  for (const Trial& trial : kTrials) {
    if (auto point = better_point(system, path, trial.length, loss)) {
      parameters = std::move(*point);
      factor = trial.damping_factor;
      break;
    }
  }
  if (sum_of_squares(path.forecast(1)) < least_remainder * loss) factor = std::max(factor, 2.0);
  damping = std::clamp(factor * shift / loss, kLeastDamping, kMostDamping);
  return loss;
}

}  // namespace biritz::newton
