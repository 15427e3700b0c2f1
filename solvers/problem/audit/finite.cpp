#include "solvers/problem/audit/finite.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/evaluator.h"
#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

constexpr int kInteriorTests = 1024;
constexpr int kBoundaryTests = 256;

[[noreturn]] void refuse_value(const JsonField& field, const std::string& what,
                               std::span<const double> point, std::string_view behaviour) {
  field.fail(fmt::format("{} is not finite in the domain: it {} {}", what, behaviour,
                         point_in_words(point)));
}

[[noreturn]] void refuse_value(const JsonField& field, const std::string& what,
                               std::span<const double> point, double value) {
  refuse_value(field, what, point, std::isnan(value) ? "is undefined at" : "is infinite at");
}

std::span<const double> row_of(const std::vector<double>& table, std::size_t row, int width) {
  return std::span(table).subspan(row * width, width);
}

/// Climbs |f| in ever shorter steps. Random points never land on a pole, but this ends next to one.
class PoleHunt {
 public:
  PoleHunt(const Expr& function, const Domain& domain)
      : domain_(domain), evaluate_({function}, domain.dimension()) {}

  std::optional<Point> run() {
    Peak peak = highest(test_points(interior_sampler(domain_), kInteriorTests));
    if (peak.at.empty()) return std::nullopt;
    for (int step = 6; step < 102; ++step) {
      draw_offsets();
      Peak next = highest_around(peak.at, std::ldexp(1.0, -step / 3));
      if (next.height > peak.height) peak = std::move(next);
    }
    // A smooth peak levels off. Over these two distances, 1/r grows 128 times.
    const double far = highest_around(peak.at, 0x1p-16).height;
    const double near = highest_around(peak.at, 0x1p-23).height;
    if (std::isinf(peak.height) || (far > 0 && near > 25 * far)) return peak.at;
    return std::nullopt;
  }

 private:
  static constexpr std::size_t kNeighbours = 32;

  struct Peak {
    Point at;
    double height = 0;
  };

  void draw_offsets() {
    offsets_.resize(kNeighbours * domain_.dimension());
    for (double& offset : offsets_) offset = std::ldexp(static_cast<double>(random_()), -31) - 1;
  }

  /// `reach` is a fraction of the domain's size.
  [[nodiscard]] Peak highest_around(const Point& center, double reach) const {
    std::vector<double> points(offsets_.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] = center[i % center.size()] + reach * domain_.size() * offsets_[i];
    }
    return highest(points);
  }

  /// Passes over NaN, which a formula such as sin(x)/x gives at a harmless point.
  [[nodiscard]] Peak highest(const std::vector<double>& points) const {
    const std::vector<double> values = evaluate_(points, 1);
    Peak peak;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::span<const double> point = row_of(points, i, domain_.dimension());
      if (std::abs(values[i]) > peak.height && domain_.contains(point)) {
        peak = {{point.begin(), point.end()}, std::abs(values[i])};
      }
    }
    return peak;
  }

  const Domain& domain_;
  Evaluator evaluate_;
  std::mt19937 random_;
  std::vector<double> offsets_;
};

}  // namespace

std::vector<double> test_points(const Sampler& sampler, int count) {
  return sample(sampler.points(count), sampler.position, 0);
}

void require_finite_inside(const Expr& expression, const Domain& domain, const JsonField& field,
                           const std::string& what, const Domain* within) {
  if (std::isfinite(expression.constant().value_or(NAN))) return;
  BoundarySampler rim = boundary_sampler(domain);
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    rim.position[axis] = rim.position[axis] - domain.boundary_tolerance() * rim.normal[axis];
  }
  const Evaluator evaluate({expression}, domain.dimension());
  for (const std::vector<double>& points :
       {test_points(interior_sampler(domain), kInteriorTests), test_points(rim, kBoundaryTests)}) {
    const std::vector<double> values = evaluate(points, 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::span<const double> point = row_of(points, i, domain.dimension());
      if (std::isfinite(values[i]) || !domain.contains(point)) continue;
      if (within == nullptr || within->contains(point)) refuse_value(field, what, point, values[i]);
    }
  }
}

void require_bounded(const Expr& expression, const Domain& domain, const JsonField& field,
                     const std::string& what) {
  if (expression.constant()) return;
  const std::vector<double> points = test_points(boundary_sampler(domain), kBoundaryTests);
  const std::vector<double> values = Evaluator({expression}, domain.dimension())(points, 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isinf(values[i])) continue;
    refuse_value(field, what, row_of(points, i, domain.dimension()), values[i]);
  }
  if (const std::optional<Point> pole = PoleHunt(expression, domain).run()) {
    refuse_value(field, what, *pole, "grows without bound near");
  }
}

std::vector<double> require_finite_on(const BoundarySampler& sampler, const Expr& expression,
                                      const JsonField& field, const std::string& what) {
  if (std::isfinite(expression.constant().value_or(NAN))) return {*expression.constant()};
  const std::vector<double> values = sample(sampler.points(kBoundaryTests), {expression}, 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    const auto dimension = static_cast<int>(sampler.position.size());
    refuse_value(field, what, row_of(test_points(sampler, kBoundaryTests), i, dimension),
                 values[i]);
  }
  return values;
}

}  // namespace biritz
