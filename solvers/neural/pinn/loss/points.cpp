#include "solvers/neural/pinn/loss/points.h"

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"

namespace biritz::pinn {
namespace {

constexpr std::int64_t kFewestPoints = 8;
constexpr double kDenserOnRims = 6;
constexpr std::int64_t kCandidatesPerPoint = 8;

ExprVector columns_of(const PointGroup& site, const Expr& size) {
  ExprVector columns = coordinates(static_cast<int>(site.sampler.position.size()));
  if (site.place == Place::boundary) {
    columns.insert(columns.end(), site.sampler.normal.begin(), site.sampler.normal.end());
  }
  columns.push_back(size);
  return columns;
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
      selector_(site.points(kCandidatesPerPoint * (counts.even + counts.chosen)), size, columns_,
                networks, options),
      chosen_(empty_table(counts.chosen * counts.steps, columns_)),
      current_(empty_table(counts.even + counts.chosen, columns_)),
      site_{.place = site.place, .rows = current_.rows()} {
  for (int column = 0; column + 1 < current_.columns(); ++column) {
    const bool is_coordinate = column < std::ssize(site.sampler.position);
    (is_coordinate ? site_.sampler.position : site_.sampler.normal)
        .push_back(current_.column(column));
  }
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
  const double share = static_cast<double>(counts_.chosen) / static_cast<double>(current_.rows());
  for (std::size_t last = width - 1; last < rows.size(); last += width) {
    const double density = 1 - share + share * rows[last] / mean_size_;
    rows[last] = std::isfinite(density) ? 1 / density : 1;
  }
  current_.assign(std::move(rows));
}

}  // namespace biritz::pinn
