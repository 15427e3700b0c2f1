#include "solvers/fundamental/basis/patch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/fundamental/basis/quadrature.h"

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

Arc unpack_arc(Unpacker& numbers) {
  const auto kind = static_cast<PathKind>(numbers.integer(0, 2));
  const Vec2 first = unpack_pair(numbers);
  const Vec2 second = unpack_pair(numbers);
  const auto [from, to] = unpack_pair(numbers);
  if (from < 0 || from > to || to > 1) Unpacker::reject();
  if (kind == PathKind::segment) return {{Segment{first, second}}, from, to};
  return {{Oval{first, second, kind == PathKind::clockwise_oval}}, from, to};
}

void pack_arc(const Arc& arc, std::vector<double>& numbers) {
  PathKind kind = PathKind::segment;
  std::array pairs{arc.curve.point(0), arc.curve.point(1), Vec2{arc.from, arc.to}};
  if (const Oval* oval = arc.oval()) {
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

Patch::Patch(const Operator& equation, std::vector<Arc> rim, PlanePolynomial load)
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
  while (!numbers.is_done()) rim_.push_back(unpack_arc(numbers));
}

void Patch::set_load(PlanePolynomial load) {
  laplacians_.push_back(std::move(load));
  while (laplacians_.back().degree() >= 2) laplacians_.push_back(laplacians_.back().laplacian());
}

std::vector<double> Patch::pack() const {
  std::vector<double> numbers{load().centre.x, load().centre.y, load().radius,
                              static_cast<double>(load().degree())};
  for (const double coefficient : load().coefficients.entries()) numbers.push_back(coefficient);
  for (const Arc& arc : rim_) pack_arc(arc, numbers);
  return numbers;
}

void Patch::integrate(const Arc& arc, Vec2 target, int order, double shortest,
                      ComplexJet& sum) const {
  const double middle = (arc.from + arc.to) / 2;
  const double span = arc.to - arc.from;
  const double length = span * norm(arc.curve.velocity(middle));
  const double distance = norm(arc.curve.point(middle) - target);
  const double decay = std::sqrt(std::sqrt(equation_.foundation));
  const bool is_wavy = decay * length > 4 && decay * distance < 40;
  const bool is_bent = arc.oval() != nullptr && span > 0.126;
  if (is_bent || (length > shortest && (length > distance || is_wavy))) {
    integrate({arc.curve, arc.from, middle}, target, order, shortest, sum);
    integrate({arc.curve, middle, arc.to}, target, order, shortest, sum);
    return;
  }
  const bool is_far = distance > 5 * length && decay * length < 0.5 && arc.oval() == nullptr;
  const int first_kernel = equation_.power();
  const int layers = static_cast<int>(laplacians_.size());
  for (const Node1d& node : gauss((is_far ? 4 : 8) + (load().degree() + 1) / 2)) {
    const double t = arc.from + span * node.at;
    const Vec2 at = arc.curve.point(t);
    const Vec2 step = span * node.weight * arc.curve.velocity(t);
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
  const int smoothness = std::max(1, 2 * equation_.power() - order);
  const double shortest = std::max(load().radius * std::pow(1e-10, 1.0 / smoothness), 1e-14);
  for (std::size_t i = 0; i < points.size(); ++i) {
    ComplexJet sum{};
    for (const Arc& arc : rim_) integrate(arc, in_plane(points[i]), order, shortest, sum);
    jets[i] += real_jets(sum)[0];
  }
}

}  // namespace biritz::fundamental
