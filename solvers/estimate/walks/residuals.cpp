#include "solvers/estimate/walks/residuals.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/graph/node.h"
#include "solvers/neural/scaled_problem.h"

namespace biritz::walks {
namespace {

/// The columns of a boundary row after its point and its normal.
constexpr int kPart = 0;
constexpr int kDepthOfStart = 1;
constexpr int kValue = 2;
constexpr int kSlope = 3;
constexpr int kColumnCount = 4;

/// In place of a sampler's random numbers, the data are given the columns of a row.
ExprVector placeholders(int first, int count) {
  ExprVector columns;
  for (int i = 0; i < count; ++i) columns.push_back(uniform(first + i));
  return columns;
}

Evaluator row_evaluator(const Expr& function, int columns) {
  const auto to_column = [](const Expr& leaf) -> std::optional<Expr> {
    if (leaf.node().op != Op::uniform) return std::nullopt;
    return coordinate(leaf.node().index);
  };
  return {rewrite({function}, to_column), columns};
}

Expr misfit_of_first(const BoundaryData& data, const ExprVector& row, double length,
                     double thickness) {
  const Expr& u = row[kValue];
  const Expr flux =
      (data.flux - data.coefficient * u - row[kSlope]) / (length + data.coefficient * thickness);
  // A clamped part is treated as a Navier one on which the second network is right, and then
  // tilted. A biharmonic function with the value 0 and the outward slope s is about −depth times
  // the harmonic extension of s: exactly so in a half-space, and within a factor of two in a ball.
  const Expr tilt = -row[kDepthOfStart] / length * data.fixes_slope * (data.slope - row[kSlope]);
  return select(data.fixes_value, data.value - u + tilt, flux);
}

std::vector<double> finite_or_zero(std::vector<double> values) {
  std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, 0);
  return values;
}

}  // namespace

ChainResiduals::ChainResiduals(const Problem& problem, Scaling scaling, const Weights& chain,
                               double thickness)
    : dimension_(problem.dimension()),
      scaling_(std::move(scaling)),
      solution_({scaling_.offset / scaling_.size + value(chain.networks.front())}, dimension_,
                chain) {
  const Sampler inside{placeholders(0, dimension_)};
  const ExprVector row = placeholders(2 * dimension_, kColumnCount);
  const ScaledProblem scaled = scale_problem(
      problem, scaling_, inside, {inside, placeholders(dimension_, dimension_), row[kPart]});
  const double area = scaling_.length * scaling_.length;
  const bool needs_slope = problem.has_condition({Trace::slope});
  for (int k = 0; k < scaled.order(); ++k) {
    const Link& link = scaled.links[k];
    const Network& network = chain.networks.at(k);
    const Expr next = k + 1 < scaled.order() ? value(chain.networks.at(k + 1)) : 0.0;
    ExprVector trace = k == 0 && needs_slope ? gradient(network) : ExprVector{};
    trace.push_back(value(network));
    const Expr misfit = k == 0 ? misfit_of_first(scaled.data, row, scaling_.length, thickness)
                               : scaled.data.fixes_laplacian * (link.boundary_value - row[kValue]);
    links_.push_back({.factor_of_next = link.factor_of_next / area,
                      .left_side = {{(laplacian(network) + link.factor_of_next * next) / area},
                                    dimension_,
                                    chain},
                      .source = row_evaluator(link.source / area, dimension_),
                      .trace = {trace, dimension_, chain},
                      .misfit = row_evaluator(misfit, 2 * dimension_ + kColumnCount)});
  }
}

double ChainResiduals::reach_of(int link, double eigenvalue) const {
  return link == 0 ? 1 : reach_of(link - 1, eigenvalue) * factor_of_next(link - 1) / eigenvalue;
}

std::vector<double> ChainResiduals::to_scaled(std::span<const double> points) const {
  std::vector<double> scaled(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    scaled[i] = (points[i] - scaling_.origin[i % dimension_]) / scaling_.length;
  }
  return scaled;
}

std::vector<double> ChainResiduals::solution(std::span<const double> points) const {
  return solution_(to_scaled(points), 1);
}

std::vector<double> ChainResiduals::inside(int link, std::span<const double> points) const {
  std::vector<double> residuals = links_[link].left_side(to_scaled(points), 1);
  std::ranges::transform(residuals, links_[link].source(points, 1), residuals.begin(), std::plus());
  return finite_or_zero(std::move(residuals));
}

std::vector<double> ChainResiduals::on_boundary(int link, const Trail& trail) const {
  const std::vector<double> traces = links_[link].trace(to_scaled(trail.feet.points), 1);
  const std::size_t count = trail.contacts.size();
  std::vector<double> rows;
  rows.reserve(count * (2 * dimension_ + kColumnCount));
  for (std::size_t i = 0; i < count; ++i) {
    const auto point = std::span(trail.feet.points).subspan(i * dimension_, dimension_);
    const auto normal = std::span(trail.normals).subspan(i * dimension_, dimension_);
    const auto trace =
        std::span(traces).subspan(i * (traces.size() / count), traces.size() / count);
    const double slope = std::inner_product(trace.begin(), trace.end() - 1, normal.begin(), 0.0);
    rows.insert(rows.end(), point.begin(), point.end());
    rows.insert(rows.end(), normal.begin(), normal.end());
    const Contact& contact = trail.contacts[i];
    rows.insert(rows.end(),
                {static_cast<double>(contact.part), contact.depth_of_start, trace.back(), slope});
  }
  return finite_or_zero(links_[link].misfit(rows, 1));
}

}  // namespace biritz::walks
