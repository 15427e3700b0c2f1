#include "solvers/fundamental/basis/patch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

enum class PathKind : unsigned char { segment, oval, clockwise_oval };

/// Scaled rims lie far within this. It bounds the work on a damaged model.
constexpr double kFarthestRim = 1e7;

Vec2 unpack_pair(Unpacker& numbers) {
  const std::span<const double> pair = numbers.take(2);
  if (std::max(std::abs(pair[0]), std::abs(pair[1])) > kFarthestRim) Unpacker::reject();
  return {pair[0], pair[1]};
}

Curve unpack_curve(Unpacker& numbers) {
  const auto kind = static_cast<PathKind>(numbers.integer(0, 2));
  const Vec2 first = unpack_pair(numbers);
  const Vec2 second = unpack_pair(numbers);
  const auto [from, to] = unpack_pair(numbers);
  if (from < 0 || from > to || to > 1) Unpacker::reject();
  if (kind == PathKind::segment) return Curve{Segment{first, second}}.piece(from, to);
  return Curve{Oval{first, second, kind == PathKind::clockwise_oval}}.piece(from, to);
}

void pack_curve(const Curve& curve, std::vector<double>& numbers) {
  PathKind kind = PathKind::segment;
  std::array pairs{curve.point(0), curve.point(1), Vec2{curve.from, curve.to}};
  if (const Oval* oval = curve.oval()) {
    kind = oval->clockwise ? PathKind::clockwise_oval : PathKind::oval;
    pairs[0] = oval->center;
    pairs[1] = oval->radii;
  }
  numbers.push_back(static_cast<double>(kind));
  for (const Vec2 pair : pairs) numbers.insert(numbers.end(), {pair.x, pair.y});
}

}  // namespace

PlanePolynomial::Value PlanePolynomial::at(Vec2 point) const {
  if (degree() == 0) return {coefficients(0, 0)};
  const Vec2 local = 1 / radius * (point - centre);
  Value sum;
  for (int j = degree(); j >= 0; --j) {
    double value = 0;
    double slope = 0;
    for (int i = degree() - j; i >= 0; --i) {
      slope = slope * local.x + value;
      value = value * local.x + coefficients(i, j);
    }
    sum.gradient = local.y * sum.gradient + Vec2{slope, sum.value};
    sum.value = sum.value * local.y + value;
  }
  return {sum.value, 1 / radius * sum.gradient};
}

PlanePolynomial PlanePolynomial::laplacian() const {
  PlanePolynomial result{centre, radius, Matrix(degree() - 1, degree() - 1)};
  for (int j = 0; j <= result.degree(); ++j) {
    for (int i = 0; i + j <= result.degree(); ++i) {
      result.coefficients(i, j) = ((i + 1) * (i + 2) * coefficients(i + 2, j) +
                                   (j + 1) * (j + 2) * coefficients(i, j + 2)) /
                                  (radius * radius);
    }
  }
  return result;
}

Patch::Patch(const Operator& equation, std::vector<Curve> rim, PlanePolynomial load)
    : equation_(equation), rim_(std::move(rim)) {
  set_load(std::move(load));
}

Patch::Patch(const Operator& equation, Unpacker& numbers) : equation_(equation) {
  PlanePolynomial load{.centre = unpack_pair(numbers), .radius = numbers.number()};
  if (equation.dimension != 2 || load.radius < 1e-14) Unpacker::reject();
  const int size = numbers.integer(0, kHighestDegree) + 1;
  load.coefficients = Matrix(size, size);
  std::ranges::copy(numbers.take(size * size), load.coefficients.entries().begin());
  set_load(std::move(load));
  while (!numbers.is_done()) rim_.push_back(unpack_curve(numbers));
}

void Patch::set_load(PlanePolynomial load) {
  laplacians_.push_back(std::move(load));
  while (laplacians_.back().degree() >= 2) laplacians_.push_back(laplacians_.back().laplacian());
}

std::vector<double> Patch::pack() const {
  std::vector<double> numbers{load().centre.x, load().centre.y, load().radius,
                              static_cast<double>(load().degree())};
  for (const double coefficient : load().coefficients.entries()) numbers.push_back(coefficient);
  for (const Curve& curve : rim_) pack_curve(curve, numbers);
  return numbers;
}

void Patch::integrate(const Curve& curve, Vec2 target, int order, double shortest,
                      ComplexJet& sum) const {
  const double middle = (curve.from + curve.to) / 2;
  const double span = curve.to - curve.from;
  const double length = span * curve.speed(middle);
  const double distance = norm(curve.point(middle) - target);
  const double decay_length = equation_.decay_length();
  const bool is_wavy = length > 4 * decay_length && distance < 40 * decay_length;
  const bool is_bent = !curve.is_straight() && span > 0.126;
  if (is_bent || (length > shortest && (length > distance || is_wavy))) {
    integrate(curve.piece(curve.from, middle), target, order, shortest, sum);
    integrate(curve.piece(middle, curve.to), target, order, shortest, sum);
    return;
  }
  const bool is_far = distance > 5 * length && length < decay_length / 2 && curve.is_straight();
  const int first_kernel = equation_.power;
  const int layers = static_cast<int>(laplacians_.size());
  for (const Node1d& node : gauss((is_far ? 4 : 8) + (load().degree() + 1) / 2)) {
    const double t = curve.from + span * node.at;
    const Vec2 at = curve.point(t);
    const Vec2 step = span * node.weight * curve.velocity(t);
    const Vec2 outward{step.y, -step.x};
    const RadialKernels kernels(complex_of(target - at), equation_.foundation,
                                first_kernel + layers - 1, order + 1);
    for (int layer = 0; layer < layers; ++layer) {
      const auto [value, gradient] = laplacians_[layer].at(at);
      kernels.add(-2 * value * complex_of(outward), first_kernel + layer, 1, order, sum);
      if (laplacians_[layer].degree() == 0) continue;
      kernels.add(-dot(gradient, outward), first_kernel + layer, 0, order, sum);
    }
  }
}

void Patch::add_to(std::span<const Position> points, int order, std::span<Jet> jets) const {
  // A piece of the rim at the point itself adds about its length to this power.
  const int smoothness = std::max(1, equation_.order() - order);
  const double shortest = std::max(load().radius * std::pow(1e-10, 1.0 / smoothness), 1e-14);
  for (std::size_t i = 0; i < points.size(); ++i) {
    ComplexJet sum{};
    for (const Curve& curve : rim_) integrate(curve, in_plane(points[i]), order, shortest, sum);
    jets[i] += real_jets(sum)[0];
  }
}

}  // namespace biritz::fundamental
