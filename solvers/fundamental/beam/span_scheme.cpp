#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/beam/beam.h"
#include "solvers/fundamental/beam/spline.h"
#include "solvers/fundamental/boundary/conditions.h"
#include "solvers/fundamental/fit/scheme.h"
#include "solvers/fundamental/loads/scan.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

/// On each span the load is the polynomial through this many Gauss points.
constexpr int kLoadTerms = 8;
constexpr std::size_t kMostSpans = 200'000;
/// The load is taken as constant on a span that is so short that rounding would shape its
/// polynomial.
constexpr double kShortestFittedSpan = 1e-10;

class SpanScheme final : public Scheme {
 public:
  explicit SpanScheme(const PreparedProblem& prepared)
      : equation_(prepared.scaled.equation), order_(equation_.order()), beam_(prepared.beam()) {}

  void check_size(int level) const override {
    if (beam_.breaks.size() << (level - 1) > kMostSpans) throw TooLarge{};
  }

  LevelFit fit_level(int level) override {
    check_size(level);
    const int pieces = 1 << (level - 1);
    std::vector<double> breaks{-1};
    for (std::size_t i = 1; i < beam_.breaks.size(); ++i) {
      for (int piece = 1; piece <= pieces; ++piece) {
        const double end = std::lerp(beam_.breaks[i - 1], beam_.breaks[i], 1.0 * piece / pieces);
        if (end > breaks.back()) breaks.push_back(end);
      }
    }
    const Matrix loads = fit_loads(breaks);
    const std::vector<double> starts = solve_for_starts(breaks, loads);
    std::vector<Spline::Span> spans;
    spans.reserve(loads.columns());
    for (int i = 0; i < loads.columns(); ++i) {
      spans.push_back(
          series(breaks[i], std::span(starts).subspan(i * order_, order_), loads.column(i)));
    }
    const auto [misfit, total] = measure_loads(breaks, loads);
    const double doubt = beam_.unresolved_load + 0.1 * misfit;
    return LevelFit{{std::make_shared<Spline>(std::move(spans))}, 0, doubt > 0 ? doubt / total : 0};
  }

 private:
  [[nodiscard]] std::vector<double> load_at(const std::vector<Node1d>& nodes) const {
    std::vector<Position> points;
    points.reserve(nodes.size());
    for (const Node1d& node : nodes) points.push_back({node.at});
    std::vector<double> values = values_of(beam_.load, points);
    std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, 0);
    return values;
  }

  /// A column for each span, with the load's Taylor coefficients about its start.
  [[nodiscard]] Matrix fit_loads(const std::vector<double>& breaks) const {
    Matrix powers(kLoadTerms, 2 * kLoadTerms);
    for (int row = 0; row < kLoadTerms; ++row) {
      for (int n = 0; n < kLoadTerms; ++n) powers(row, n) = std::pow(gauss(kLoadTerms)[row].at, n);
      powers(row, kLoadTerms + row) = 1;
    }
    Matrix values(kLoadTerms, static_cast<int>(breaks.size()) - 1);
    std::ranges::copy(load_at(composite_gauss(breaks, kLoadTerms)), values.entries().begin());
    // Without its first value, a constant load is met with no rounding.
    std::vector<double> firsts(values.columns());
    for (int i = 0; i < values.columns(); ++i) {
      firsts[i] = values(0, i);
      for (double& value : values.column(i)) value -= firsts[i];
    }
    Matrix loads = multiply(fit_columns(powers, kLoadTerms, nullptr), values);
    for (int i = 0; i < loads.columns(); ++i) {
      const double width = breaks[i + 1] - breaks[i];
      for (int n = 0; n < kLoadTerms; ++n) {
        loads(n, i) *= width < kShortestFittedSpan ? 0 : std::pow(width, -n);
      }
      loads(0, i) += firsts[i];
    }
    return loads;
  }

  /// The integrals of the absolute misfit and load, the latter with the point loads.
  [[nodiscard]] std::pair<double, double> measure_loads(const std::vector<double>& breaks,
                                                        const Matrix& loads) const {
    constexpr int kPoints = kLoadTerms + 1;
    const std::vector<Node1d> nodes = composite_gauss(breaks, kPoints);
    const std::vector<double> values = load_at(nodes);
    double misfit = 0;
    double total = 0;
    for (const PointForce& force : beam_.inner_forces) total += std::abs(force.force);
    for (const Beam::End& end : beam_.ends) {
      total += std::abs(end.data.value) + std::abs(end.data.slope) + std::abs(end.data.bend);
    }
    for (int i = 0; i < std::ssize(nodes); ++i) {
      double fitted = 0;
      for (int n = kLoadTerms - 1; n >= 0; --n) {
        fitted = fitted * (nodes[i].at - breaks[i / kPoints]) + loads(n, i / kPoints);
      }
      misfit += nodes[i].weight * std::abs(fitted - values[i]);
      total += nodes[i].weight * std::abs(values[i]);
    }
    return {misfit, total};
  }

  /// The solution that has these derivatives at `start`, under a load of these Taylor coefficients.
  [[nodiscard]] Spline::Span series(double start, std::span<const double> derivatives,
                                    std::span<const double> load) const {
    Spline::Span span{start};
    auto& terms = span.coefficients;
    for (int n = 0; n < std::ssize(derivatives); ++n)
      terms[n] = derivatives[n] / std::tgamma(n + 1);
    for (int n = 0; n + order_ < Spline::kTerms; ++n) {
      terms[n + order_] = (n < std::ssize(load) ? load[n] : 0) - equation_.foundation * terms[n];
      for (int factor = 1; factor <= order_; ++factor) terms[n + order_] /= n + factor;
    }
    return span;
  }

  /// The derivatives at the start of each span, which the two ends and continuity decide.
  [[nodiscard]] std::vector<double> solve_for_starts(const std::vector<double>& breaks,
                                                     const Matrix& loads) const {
    const int spans = loads.columns();
    BandedSystem system(spans * order_, 2 * order_);
    int row = 0;
    // Puts an operator, at `x` on a span, on the left side of the row.
    const auto add = [&](int span, double x, const Jet& weights) {
      for (int n = 0; n < order_; ++n) {
        std::array<double, 4> unit{};
        unit[n] = 1;
        system(row, span * order_ + n) += dot(weights, series(breaks[span], unit, {}).jet_at(x));
      }
      system.side[row] -= dot(weights, series(breaks[span], {}, loads.column(span)).jet_at(x));
    };
    const auto add_end = [&](const Beam::End& end, int span) {
      for (const Row& condition : boundary_rows(equation_, end.support, end.point, end.data, 1)) {
        add(span, end.point.at[0], condition.weights);
        system.side[row++] += condition.target;
      }
    };
    add_end(beam_.ends[0], 0);
    for (int span = 1; span < spans; ++span) {
      for (int n = 0; n < order_; ++n, ++row) {
        Jet derivative{};
        derivative[n] = -1;
        add(span - 1, breaks[span], derivative);
        system(row, span * order_ + n) = 1;
      }
      for (const PointForce& force : beam_.inner_forces) {
        if (force.at[0] == breaks[span]) system.side[row - 1] += force.force;
      }
    }
    add_end(beam_.ends[1], spans - 1);
    return std::move(system).solve();
  }

  Operator equation_;
  int order_;
  const Beam& beam_;
};

}  // namespace

std::unique_ptr<Scheme> make_span_scheme(const PreparedProblem& prepared) {
  return std::make_unique<SpanScheme>(prepared);
}

}  // namespace biritz::fundamental
