#include "solvers/intervals/quotient_peaks.h"

#include <algorithm>
#include <cmath>

#include "solvers/intervals/bisection.h"

namespace biritz::intervals {
namespace {

constexpr std::size_t kMostQuotients = 8;
/// A peak passes the values that were met by this many times their spread.
constexpr double kLeastExcess = 8;
/// Three values in a row are level if they differ by this share of their height.
constexpr double kLevel = 1e-3;
/// Off the centre, where a divisor is often exactly 0.
constexpr double kSampledAt = 0.381966;

}  // namespace

QuotientPeaks::QuotientPeaks(const Expr& formula, int dimension)
    : enclosure_({formula}), evaluator_({formula}, dimension) {}

bool QuotientPeaks::is_unbounded_quotient(int step) const {
  const Instruction& now = enclosure_.step(step);
  if (now.op != Op::divide && now.op != Op::pow) return false;
  const Interval divisor = enclosure_.ranges()[now.operands[now.op == Op::divide ? 1 : 0]];
  return divisor.holds_zero() && !std::isfinite(enclosure_.ranges()[step].width());
}

/// Whether some function's operand still changes across the smallest box, and more across a wider
/// one. An angle round a pole changes as much across either.
bool QuotientPeaks::varies_below_rounding(Box place) {
  constexpr double kLeastChange = 0.002;
  enclosure_.bound(place);
  const std::vector<Interval> narrow = enclosure_.ranges();
  place = {point_in(place, -32), point_in(place, 33)};
  enclosure_.bound(place);
  for (int i = 0; i < enclosure_.size(); ++i) {
    const Instruction& step = enclosure_.step(i);
    if (step.op < Op::exp || step.op > Op::erf) continue;
    const double change = narrow[step.operands[0]].width();
    const double wider = enclosure_.ranges()[step.operands[0]].width();
    if (change > kLeastChange && wider > 16 * change && std::isfinite(wider)) return true;
  }
  return false;
}

std::vector<double> QuotientPeaks::values_along(int step, std::span<const Box> path) {
  std::vector<double> points;
  for (const Box& box : path) {
    const Point point = point_in(box, kSampledAt);
    enclosure_.bound(point, point);
    // Rounding makes a numerator such as 1 - cos(t) vanish, which is no true level.
    if (enclosure_.ranges()[enclosure_.step(step).operands[0]].magnitude().high == 0) continue;
    points.insert(points.end(), point.begin(), point.end());
  }
  return points.empty() ? points : evaluator_(points, 0);
}

QuotientPeaks::Peak QuotientPeaks::highest(const Box& box, std::span<const double> met_points,
                                           const Filter& matters) {
  enclosure_.bound(box);
  std::vector<int> quotients;
  for (int i = 0; i < enclosure_.size() && quotients.size() < kMostQuotients; ++i) {
    if (is_unbounded_quotient(i)) quotients.push_back(i);
  }
  Peak peak;
  if (quotients.empty()) return peak;
  Interval met{kInfinity, -kInfinity};
  for (const double value : evaluator_(met_points, 0)) {
    if (std::isfinite(value)) met = join(met, {value, value});
  }
  if (met.low > met.high) return peak;
  const auto excess = [&](double value) { return std::abs(value - met.nearest_to(value)); };
  std::minstd_rand random;
  for (const int step : quotients) {
    const auto holds = [&](const Box& part) {
      return is_unbounded_quotient(step) && matters(part);
    };
    const auto [path, is_complete] =
        close_in(enclosure_, enclosure_.axes(step), box, holds, random);
    const std::vector<double> values = values_along(step, path);
    for (std::size_t i = 2; i < values.size(); ++i) {
      const double height = excess(values[i]);
      const double change =
          std::abs(values[i] - values[i - 1]) + std::abs(values[i - 1] - values[i - 2]);
      if (!(change < kLevel * height) || !std::isfinite(height) ||
          height <= std::max(kLeastExcess * met.width(), peak.height))
        continue;
      const auto flank =
          std::ranges::find_if(values, [&](double value) { return excess(value) > height / 2; });
      peak = {height, std::exp2(2 - static_cast<double>(flank - values.begin())), path.back().min};
    }
    if (peak.height == 0 && is_complete && varies_below_rounding(path.back())) {
      return {kInfinity, kSmallestSide, path.back().min};
    }
  }
  return peak;
}

}  // namespace biritz::intervals
