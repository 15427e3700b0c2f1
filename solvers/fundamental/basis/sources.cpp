#include "solvers/fundamental/basis/sources.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/fundamental/basis/radial.h"

namespace biritz::fundamental {
namespace {

/// The points that a vectorised sum takes at a time.
constexpr std::size_t kLanes = 16;
using Lanes = std::array<double, kLanes>;

/// A short last batch repeats its last point.
Lanes gather(std::span<const Position> points, std::size_t first, int axis) {
  Lanes lanes;
  for (std::size_t i = 0; i < kLanes; ++i) {
    lanes[i] = points[std::min(first + i, points.size() - 1)][axis];
  }
  return lanes;
}

Complex offset_of(const Position& point, const Position& site) {
  return {point[0] - site[0], point[1] - site[1]};
}

/// The jets of the real and imaginary parts of two functions.
SourceJets joined(const ComplexJet& first, const ComplexJet& second) {
  const std::array<Jet, 2> a = real_jets(first);
  const std::array<Jet, 2> b = real_jets(second);
  return {a[0], a[1], b[0], b[1]};
}

SourceJets kelvin_pole(Complex offset, double foundation, int order) {
  const RadialKernels kernels(offset, foundation, 1, order + 2);
  ComplexJet first{};
  ComplexJet second{};
  kernels.add(1, 0, 1, order, first);
  kernels.add(1, 1, 2, order, second);
  return joined(first, second);
}

SourceJets force(Complex offset, double foundation, int order) {
  const RadialKernels kernels(offset, foundation, 1, order + 1);
  ComplexJet radial{};
  ComplexJet couples{};
  kernels.add(1, 0, 0, order, radial);
  kernels.add({0, 1}, 1, 0, order, radial);
  kernels.add(1, 1, 1, order, couples);
  return joined(radial, couples);
}

SourceJets in_space(const Position& point, const Position& site) {
  const double x = point[0] - site[0];
  const double y = point[1] - site[1];
  const double z = point[2] - site[2];
  const double square = x * x + y * y + z * z;
  const double w = 1 / std::sqrt(square);
  // The jet of a function f(r), from f, f′/r and (f′/r)′/r.
  const auto radial = [&](double f, double a, double b) {
    return Jet{{f, a * x, a * y, a * z, a + b * x * x, b * x * y, b * x * z, a + b * y * y,
                b * y * z, a + b * z * z}};
  };
  const double cube = w * w * w;
  return {radial(w, -cube, 3 * cube * w * w), radial(square * w, w, -cube)};
}

}  // namespace

int neurons_per_source(SourceKind kind, const Operator& equation) {
  if (kind == SourceKind::space) return equation.power;
  if (equation.bends()) return 4;
  return kind == SourceKind::pole ? 2 : 1;
}

void source_jets(SourceKind kind, const Operator& equation, const Position& site,
                 std::span<const Position> points, int order, std::span<SourceJets> jets) {
  const double foundation = equation.foundation;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Complex offset = offset_of(points[i], site);
    if (kind == SourceKind::space) {
      jets[i] = in_space(points[i], site);
    } else if (kind == SourceKind::force) {
      jets[i] = force(offset, foundation, order);
    } else {
      jets[i] = kelvin_pole(offset, foundation, order);
    }
  }
}

Sources::Sources(SourceKind kind, const Operator& equation, std::vector<Position> sites,
                 std::vector<double> coefficients)
    : kind_(kind),
      equation_(equation),
      width_(neurons_per_source(kind, equation)),
      sites_(std::move(sites)),
      coefficients_(std::move(coefficients)) {}

Sources::Sources(const Operator& equation, Unpacker& numbers)
    : Sources(static_cast<SourceKind>(numbers.integer(0, 2)), equation, {}, {}) {
  if (equation.dimension != (kind_ == SourceKind::space ? 3 : 2)) Unpacker::reject();
  while (!numbers.is_done()) {
    sites_.push_back(numbers.position());
    for (const double value : numbers.take(width_)) coefficients_.push_back(value);
  }
}

std::vector<double> Sources::pack() const {
  std::vector<double> numbers{static_cast<double>(kind_)};
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    numbers.insert(numbers.end(), sites_[site].begin(), sites_[site].end());
    for (int neuron = 0; neuron < width_; ++neuron) numbers.push_back(coefficient(site, neuron));
  }
  return numbers;
}

bool Sources::can_share_with(const Term& other) const {
  const auto* sources = dynamic_cast<const Sources*>(&other);
  const bool sums_quickly = kind_ != SourceKind::space && !equation_.has_foundation();
  return !sums_quickly && sources != nullptr && sources->kind_ == kind_ &&
         sources->sites_ == sites_ && !sites_.empty();
}

void Sources::neuron_jets(const Position& point, int order, std::span<Jet> jets) const {
  const double reach = RadialKernels::kReach * equation_.decay_length();
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    SourceJets own{};
    if (std::norm(offset_of(point, sites_[site])) <= reach * reach)
      source_jets(kind_, equation_, sites_[site], {&point, 1}, order, {&own, 1});
    std::copy_n(own.begin(), width_, &jets[site * width_]);
  }
}

void Sources::add_kelvin_poles(std::span<const Position> points, int order,
                               std::span<Jet> jets) const {
  const double reach = RadialKernels::kReach * equation_.decay_length();
  for (std::size_t i = 0; i < points.size(); ++i) {
    ComplexJet sum{};
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      const Complex offset = offset_of(points[i], sites_[site]);
      if (std::norm(offset) > reach * reach) continue;
      const RadialKernels kernels(offset, equation_.foundation, 1, order + 2);
      kernels.add({coefficient(site, 0), -coefficient(site, 1)}, 0, 1, order, sum);
      kernels.add({coefficient(site, 2), -coefficient(site, 3)}, 1, 2, order, sum);
    }
    jets[i] += real_jets(sum)[0];
  }
}

void Sources::add_values_in_space(std::span<const Position> points, std::span<Jet> jets) const {
  for (std::size_t first = 0; first < points.size(); first += kLanes) {
    const Lanes xs = gather(points, first, 0);
    const Lanes ys = gather(points, first, 1);
    const Lanes zs = gather(points, first, 2);
    Lanes sums{};
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      const auto [x, y, z] = sites_[site];
      const double a = coefficient(site, 0);
      const double b = coefficient(site, 1);
      for (std::size_t i = 0; i < kLanes; ++i) {
        const double square =
            (xs[i] - x) * (xs[i] - x) + (ys[i] - y) * (ys[i] - y) + (zs[i] - z) * (zs[i] - z);
        sums[i] += (a + b * square) / std::sqrt(square);
      }
    }
    for (std::size_t i = 0; i < std::min(kLanes, points.size() - first); ++i) {
      jets[first + i][0] += sums[i];
    }
  }
}

void Sources::add_to(std::span<const Position> points, int order, std::span<Jet> jets) const {
  if (kind_ == SourceKind::pole && !equation_.has_foundation()) {
    cpu::add_poles({sites_, width_}, coefficients_.data(), targets_of(points, order, jets));
  } else if (kind_ == SourceKind::force && !equation_.has_foundation()) {
    cpu::add_logarithms(sites_, width_, coefficients_.data(), targets_of(points, order, jets));
  } else if (kind_ == SourceKind::pole) {
    add_kelvin_poles(points, order, jets);
  } else if (kind_ == SourceKind::space && order == 0) {
    add_values_in_space(points, jets);
  } else {
    std::vector<SourceJets> neurons(points.size());
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      source_jets(kind_, equation_, sites_[site], points, order, neurons);
      for (std::size_t i = 0; i < points.size(); ++i) {
        for (int n = 0; n < width_; ++n) jets[i] += coefficient(site, n) * neurons[i][n];
      }
    }
  }
}

}  // namespace biritz::fundamental
