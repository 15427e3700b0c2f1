#include "solvers/neural/pinn/loss/points.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/evaluator.h"
#include "engine/graph/node.h"

namespace biritz::pinn {
namespace {

constexpr std::int64_t kFewestPoints = 8;
constexpr double kDenserOnRims = 6;
/// With more, a few candidates would stand for nearly all the volume.
constexpr std::size_t kMostCrowdedAxes = 4;
/// In units of the mean size.
constexpr double kLeastOutlier = 2;

ExprVector columns_of(const PointGroup& site, const Expr& size) {
  ExprVector columns = coordinates(static_cast<int>(site.sampler.position.size()));
  if (site.place == Place::boundary) {
    columns.insert(columns.end(), site.sampler.normal.begin(), site.sampler.normal.end());
  }
  columns.push_back(size);
  return columns;
}

/// Crowds the candidates towards the ends of the sampler's random numbers, which are the faces and
/// corners of a shape and the ends of time. Singularities lie there, too narrow for even points to
/// meet. Each candidate's size counts by the volume that it stands for, so the picks keep their
/// density.
PointSelector selector_for(const Sampler& even, std::int64_t count, const Expr& size,
                           const ExprVector& columns, const std::vector<Network>& networks,
                           const SelectionOptions& options) {
  ExprVector drawn = even.position;
  drawn.push_back(even.accept);
  ExprVector numbers = topological_order(drawn);
  std::erase_if(numbers, [](const Expr& part) { return part.node().op != Op::uniform; });
  if (numbers.size() > kMostCrowdedAxes) {
    return {even.points(count).spread_evenly(), size, columns, networks, options};
  }
  const auto crowded = [](const ExprVector& expressions) {
    return rewrite(expressions, [](const Expr& u) -> std::optional<Expr> {
      if (u.node().op != Op::uniform) return std::nullopt;
      return square(u) * (3 - 2 * u);
    });
  };
  const Sampler sampler{crowded(even.position), crowded({even.accept}).front()};
  Expr volume = 1.0;
  for (const Expr& u : numbers) volume = volume * (6 * u * (1 - u));
  // Its mean is 1 only if the sampler accepts every point.
  const std::vector<double> volumes = sample(sampler.points(1024).spread_evenly(), {volume}, 0);
  volume = volume * (std::ssize(volumes) / std::reduce(volumes.begin(), volumes.end()));
  return {sampler.points(count).spread_evenly(), volume * crowded({size}).front(), crowded(columns),
          networks, options};
}

Table empty_table(std::int64_t rows, const ExprVector& columns) {
  return {std::vector<double>(rows * columns.size()), static_cast<int>(columns.size())};
}

}  // namespace

std::int64_t points_at(const Problem& problem, const PointGroup& site, std::int64_t inside) {
  if (site.place == Place::inside) return inside;
  if (site.dimension == 0) return site.place == Place::boundary ? kFewestPoints : 1;
  const double inputs = static_cast<double>(problem.pde.inputs.size());
  const auto count = static_cast<double>(inside);
  // Several times as close together as those inside. In many dimensions nearly all of a domain lies
  // close to its boundary, and there a share of the points must do.
  double on_whole = std::min(kDenserOnRims * std::pow(count, site.dimension / inputs),
                             count * std::max(0.25, inputs / 12));
  if (site.place == Place::boundary) on_whole = problem.solver.boundary_points.value_or(on_whole);
  // A small part, such as a hole, may hold the whole solution in place.
  return std::max<std::int64_t>(kFewestPoints, std::llround(on_whole * std::max(site.share, 0.25)));
}

Table table_of(const Cubature& rule, int space) {
  std::vector<double> rows;
  auto point = rule.points.begin();
  for (const double weight : rule.weights) {
    rows.insert(rows.end(), point, point + space);
    rows.push_back(weight * static_cast<double>(rule.weights.size()));
    point += space;
  }
  return {std::move(rows), space + 1};
}

AdaptedPoints::AdaptedPoints(const PointGroup& site, const Expr& size,
                             const std::vector<Network>& networks, Counts counts,
                             const SelectionOptions& options)
    : counts_(counts),
      seed_(options.seed),
      columns_(columns_of(site, size)),
      spread_(site.points(counts.even * counts.steps)),
      selector_(selector_for(site.sampler,
                             counts.candidates_per_point * (counts.even + counts.chosen), size,
                             columns_, networks, options)),
      chosen_(empty_table(counts.chosen * counts.steps, columns_)),
      current_(empty_table(counts.even + counts.chosen, columns_)),
      site_{.place = site.place, .rows = current_.rows()} {
  for (int column = 0; column + 1 < current_.columns(); ++column) {
    const bool is_coordinate = column < std::ssize(site.sampler.position);
    (is_coordinate ? site_.sampler.position : site_.sampler.normal)
        .push_back(current_.column(column));
  }
}

Expr AdaptedPoints::weight() const {
  const double share = static_cast<double>(counts_.chosen) / static_cast<double>(current_.rows());
  return 1 / (1 - share + share * relative_size());
}

Expr AdaptedPoints::robust_weight() const {
  return weight() / max(relative_size() / kLeastOutlier, 1.0);
}

void AdaptedPoints::draw(const Weights& weights, std::int64_t round) {
  mean_size_ = selector_.fill(chosen_, weights, round);
  even_ = sample(spread_, columns_, weights, seed_ + (static_cast<std::uint64_t>(round) << 24U));
}

void AdaptedPoints::take_step(int step_of_round) {
  const std::int64_t width = current_.columns();
  // A run of Sobol's points is even by itself. The chosen ones may be sorted, so they are dealt
  // out.
  const auto run = even_.begin() + step_of_round * counts_.even * width;
  std::vector<double> rows(run, run + counts_.even * width);
  for (std::int64_t row = step_of_round; row < chosen_.rows(); row += counts_.steps) {
    const auto first = chosen_.values().begin() + row * width;
    rows.insert(rows.end(), first, first + width);
  }
  for (std::size_t last = width - 1; last < rows.size(); last += width) {
    rows[last] /= mean_size_;
    if (!std::isfinite(rows[last])) rows[last] = 1;
  }
  current_.assign(std::move(rows));
}

}  // namespace biritz::pinn
