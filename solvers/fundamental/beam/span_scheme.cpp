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
#include "solvers/fundamental/supports/joints.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

/// On each span the load is the polynomial through this many Gauss points.
constexpr int kLoadTerms = 8;
constexpr std::size_t kMostSpans = 200'000;
/// The load is taken as constant on a span that is so short that rounding would shape its
/// polynomial.
constexpr double kShortestFittedSpan = 1e-10;

bool is_column(const Beam::Prop& prop) { return prop.from < prop.to; }

/// Over a span of this width.
double integral_of(const Spline::Span& span, double width) {
  double sum = 0;
  for (int n = Spline::kTerms; n > 0; --n) sum = (sum + span.coefficients[n - 1] / n) * width;
  return sum;
}

/// Under one set of loads.
class SpanScheme {
 public:
  SpanScheme(const PreparedProblem& prepared, const Beam& beam)
      : equation_(prepared.scaled.equation),
        order_(equation_.order()),
        beam_(beam),
        holders_(holder_count(prepared.problem)),
        width_(order_ + (std::ranges::any_of(beam_.props, is_column) ? 2 : 0)) {}

  void check_size(int level) const {
    if (beam_.breaks.size() << (level - 1) > kMostSpans) throw TooLarge{};
  }

  [[nodiscard]] LevelFit fit_level(int level) const {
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
    const auto [misfit, total] = measure_loads(breaks, loads);
    const double doubt = beam_.unresolved_load + 0.1 * misfit;
    LevelFit fit = deflect(breaks, loads);
    fit.load_error = doubt > 0 ? doubt / total : 0;
    return fit;
  }

  [[nodiscard]] LevelFit deflect(const std::vector<double>& breaks, const Matrix& loads) const {
    const std::vector<double> starts = solve_for_starts(breaks, loads);
    std::vector<Spline::Span> spans;
    spans.reserve(loads.columns());
    for (int i = 0; i < loads.columns(); ++i) {
      spans.push_back(
          series(breaks[i], std::span(starts).subspan(i * width_, width_), loads.column(i)));
    }
    std::vector<double> reactions = reactions_of(spans, starts);
    return {.expansion = {std::make_shared<Spline>(std::move(spans))},
            .reactions = std::move(reactions)};
  }

 private:
  [[nodiscard]] double force_at(double x) const {
    double sum = 0;
    for (const PointForce& force : beam_.inner_forces) sum += force.at[0] == x ? force.force : 0;
    return sum;
  }

  [[nodiscard]] std::vector<double> reactions_of(const std::vector<Spline::Span>& spans,
                                                 std::span<const double> starts) const {
    std::vector<double> reactions(beam_.props.empty() ? 0 : holders_);
    for (const Beam::Prop& prop : beam_.props) {
      const auto i =
          std::ranges::lower_bound(spans, prop.from, {}, &Spline::Span::start) - spans.begin();
      reactions[prop.support] = is_column(prop)
                                    ? -starts[i * width_ + order_] * (prop.to - prop.from)
                                    : force_at(prop.from) + spans[i - 1].jet_at(prop.from)[3] -
                                          spans[i].jet_at(prop.from)[3];
    }
    return reactions;
  }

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

  /// The solution that has these unknowns at `start`, under a load of these Taylor coefficients.
  [[nodiscard]] Spline::Span series(double start, std::span<const double> unknowns,
                                    std::span<const double> load) const {
    Spline::Span span{start};
    auto& terms = span.coefficients;
    const double from_column = width_ > order_ && !unknowns.empty() ? unknowns[order_] : 0;
    for (int n = 0; n < std::min<int>(order_, std::ssize(unknowns)); ++n)
      terms[n] = unknowns[n] / std::tgamma(n + 1);
    for (int n = 0; n + order_ < Spline::kTerms; ++n) {
      terms[n + order_] = (n < std::ssize(load) ? load[n] : 0) - equation_.foundation * terms[n];
      if (n == 0) terms[n + order_] += from_column;
      for (int factor = 1; factor <= order_; ++factor) terms[n + order_] /= n + factor;
    }
    return span;
  }

  /// The equations for the unknowns of all spans, row by row.
  struct Equations {
    const SpanScheme& scheme;
    const std::vector<double>& breaks;
    const Matrix& loads;
    BandedSystem system{loads.columns() * scheme.width_, 2 * scheme.width_};
    int row = 0;

    double& at(int span, int unknown) { return system(row, span * scheme.width_ + unknown); }
    void finish(double side) { system.side[row++] += side; }

    /// Puts a linear function of the solution on a span on the left side.
    template <class Measure>
    void add(int span, const Measure& measure) {
      for (int n = 0; n < scheme.width_; ++n) {
        std::array<double, 6> unit{};
        unit[n] = 1;
        at(span, n) += measure(scheme.series(breaks[span], unit, {}));
      }
      system.side[row] -= measure(scheme.series(breaks[span], {}, loads.column(span)));
    }
    void add(int span, double x, const Jet& weights) {
      add(span, [&](const Spline::Span& series) { return dot(weights, series.jet_at(x)); });
    }
  };

  void join_spans(int span, Equations& equations) const {
    const double x = equations.breaks[span];
    const auto pin = std::ranges::find_if(
        beam_.props, [&](const Beam::Prop& prop) { return prop.from == x && prop.to == x; });
    for (int n = 0; n < order_; ++n) {
      const bool is_last = n + 1 == order_;
      const bool is_pinned = is_last && pin != beam_.props.end();
      // At a pin, what the jump of the shear leaves of the force is the reaction.
      const double rigid = is_pinned ? 1 / (1 + pin->compliance) : 0;
      const double soft = is_pinned ? pin->compliance * rigid : 1;
      Jet derivative{};
      derivative[n] = -soft;
      equations.add(span - 1, x, derivative);
      equations.at(span, n) = soft;
      equations.at(span, 0) += rigid;
      equations.finish((is_last ? soft * force_at(x) : 0) +
                       (is_pinned ? rigid * pin->settlement : 0));
    }
  }

  /// A column's load is the same on all of its spans, and the last one has the whole mean.
  void add_column_rows(int span, Equations& equations) const {
    const std::vector<double>& breaks = equations.breaks;
    const auto column = std::ranges::find_if(beam_.props, [&](const Beam::Prop& prop) {
      return prop.from <= breaks[span] && breaks[span + 1] <= prop.to;
    });
    const bool is_under = column != beam_.props.end();
    const double length = is_under ? column->to - column->from : 0;
    equations.at(span, order_ + 1) = -1;
    if (is_under) {
      equations.add(span, [&](const Spline::Span& series) {
        return integral_of(series, breaks[span + 1] - breaks[span]) / length;
      });
      if (column->from < breaks[span]) equations.at(span - 1, order_ + 1) = 1;
    }
    equations.finish(0);
    const bool is_last = is_under && column->to == breaks[span + 1];
    equations.at(span, order_) = is_last ? column->compliance * length : 1;
    if (is_last) equations.at(span, order_ + 1) = 1;
    if (is_under && !is_last) equations.at(span + 1, order_) = -1;
    equations.finish(is_last ? column->settlement : 0);
  }

  /// The unknowns of each span, which the supports and continuity decide.
  [[nodiscard]] std::vector<double> solve_for_starts(const std::vector<double>& breaks,
                                                     const Matrix& loads) const {
    Equations equations{*this, breaks, loads};
    const auto add_end = [&](const Beam::End& end, int span) {
      for (const Row& condition : boundary_rows(equation_, end.support, end.point, end.data, 1)) {
        equations.add(span, end.point.at[0], condition.weights);
        equations.finish(condition.target);
      }
    };
    add_end(beam_.ends[0], 0);
    for (int span = 0; span < loads.columns(); ++span) {
      if (span > 0) join_spans(span, equations);
      if (width_ > order_) add_column_rows(span, equations);
    }
    add_end(beam_.ends[1], loads.columns() - 1);
    return std::move(equations.system).solve();
  }

  Operator equation_;
  int order_;
  const Beam& beam_;
  int holders_;
  /// A span's unknowns: the derivatives at its start, and if the beam has columns, the load from
  /// the one below it and that one's mean deflection up to the span's end.
  int width_;
};

/// The equations are banded, so each case and combination is solved on spans of its own.
class BeamScheme final : public Scheme {
 public:
  explicit BeamScheme(const PreparedProblem& prepared) {
    for (const auto& each : prepared.cases) schemes_.emplace_back(*each, each->beam());
    if (schemes_.empty()) schemes_.emplace_back(prepared, prepared.beam());
  }

  void check_size(int level) const override {
    for (const SpanScheme& scheme : schemes_) scheme.check_size(level);
  }

  std::vector<LevelFit> fit_level(int level) override {
    std::vector<LevelFit> fits;
    fits.reserve(schemes_.size());
    for (const SpanScheme& scheme : schemes_) fits.push_back(scheme.fit_level(level));
    return fits;
  }

 private:
  std::vector<SpanScheme> schemes_;
};

}  // namespace

std::unique_ptr<Scheme> make_span_scheme(const PreparedProblem& prepared) {
  return std::make_unique<BeamScheme>(prepared);
}

Expansion deflection_under(const PreparedProblem& prepared, const Beam& beam,
                           const std::vector<double>& breaks, const Matrix& loads) {
  return SpanScheme(prepared, beam).deflect(breaks, loads).expansion;
}

}  // namespace biritz::fundamental
