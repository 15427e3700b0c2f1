#include "solvers/problem/audit/finite.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/evaluator.h"
#include "solvers/problem/audit/singular_points.h"
#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

constexpr int kInteriorTests = 1024;
constexpr int kBoundaryTests = 256;
constexpr int kPaths = 12;
/// So many steps of a path lie within `Domain::boundary_tolerance` of its end.
constexpr int kUndefinedSteps = 28;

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

/// The formula's values on the way in to a point from some direction, each at 1/√2 of the distance
/// of the one before. Those outside the domain are left out.
std::vector<double> values_towards(const Point& point, const Evaluator& evaluate,
                                   const Domain& domain, std::mt19937& random) {
  double length = domain.size();
  Point direction;
  for (const double x : point) {
    length = std::max(length, 1e-3 * std::abs(x));  // Or the steps would be lost in rounding.
    direction.push_back(std::ldexp(static_cast<double>(random()), -31) - 1);
  }
  std::vector<double> path;
  for (int step = 28; step <= 68; ++step) {
    Point next = point;
    for (std::size_t axis = 0; axis < next.size(); ++axis) {
      next[axis] += length * std::exp2(-0.5 * step) * direction[axis];
    }
    if (domain.contains(next)) path.insert(path.end(), next.begin(), next.end());
  }
  return evaluate(path, 1);
}

/// Whether they rise faster than r^(−2/3) over a factor of 128 in r. The rises show a faint pole on
/// a large background, and their steadiness tells it from the rounding in (exp(x) − 1 − x)/x². A
/// function of the angle alone also changes so, as the path ends beside its centre, but by little
/// against its `size`.
bool approach_a_pole(const std::vector<double>& values, double size) {
  int run = 0;
  for (std::size_t i = 2; i < values.size(); ++i) {
    const double rise = values[i] - values[i - 1];
    const double growth = rise / (values[i - 1] - values[i - 2]);
    run = growth > 1.26 && std::isfinite(growth) ? run + 1 : 0;
    if (run >= 14 && std::abs(rise) > 0.03 * size) return true;
  }
  return !values.empty() && std::isinf(values.front());
}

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
  const Evaluator evaluate({expression}, domain.dimension());
  const std::vector<double> values = evaluate(points, 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isinf(values[i])) continue;
    refuse_value(field, what, row_of(points, i, domain.dimension()), values[i]);
  }
  std::mt19937 random;
  for (const Point& point : singular_points(expression, domain)) {
    std::vector<std::vector<double>> paths(kPaths);
    double size = 0;
    for (std::vector<double>& near : paths) {
      near = values_towards(point, evaluate, domain, random);
      if (!near.empty()) size = std::fmax(size, std::abs(near.front()));
    }
    int undefined_paths = 0;
    for (const std::vector<double>& near : paths) {
      if (approach_a_pole(near, size)) refuse_value(field, what, point, "grows without bound near");
      undefined_paths +=
          std::ranges::count_if(near, [](double x) { return std::isnan(x); }) > kUndefinedSteps;
    }
    if (undefined_paths == kPaths) refuse_value(field, what, point, NAN);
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
