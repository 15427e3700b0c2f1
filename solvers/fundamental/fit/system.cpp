#include "solvers/fundamental/fit/system.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "engine/linalg/grouped_fit.h"
#include "solvers/fundamental/basis/laurent.h"
#include "solvers/fundamental/fit/columns.h"

namespace biritz::fundamental {
namespace {

/// The time and the memory of `fit_by_groups`, as measured on plates with many holes.
FitCost cost_by_groups(const SystemSize& size) {
  constexpr double kOperationsPerUnknown = 8;
  constexpr double kOperationsPerEntry = 1500;
  constexpr double kOperationsPerSide = 200;
  // What a row keeps of a hole's columns, and those that go into the coarse problem.
  constexpr double kBytesPerHole = 140;
  constexpr double kCoarsePerHole = 20;
  const auto holes = static_cast<double>(size.unknowns.size());
  const double coarse_entries = std::pow(kCoarsePerHole * holes, 2);
  double per_row = coarse_entries;
  for (const double unknowns : size.unknowns) {
    per_row += unknowns * (kOperationsPerUnknown * unknowns + kOperationsPerEntry +
                           kOperationsPerSide * size.sides);
  }
  const double largest = std::ranges::max(size.unknowns);
  return {size.rows * per_row,
          size.rows * kBytesPerHole * holes +
              sizeof(double) * (coarse_entries + (2 * size.rows + 6 * largest) * largest)};
}

FitCost cost_at_once(const SystemSize& size) {
  return cost_of_qr(size.rows, std::reduce(size.unknowns.begin(), size.unknowns.end(), size.sides));
}

bool fits_by_groups(const SystemSize& size) {
  return cost_by_groups(size).operations < cost_at_once(size).operations;
}

}  // namespace

int count_unknowns(const Placement& placement, const Operator& equation) {
  const std::vector<int> unknowns = size_of(placement, equation).unknowns;
  return std::reduce(unknowns.begin(), unknowns.end());
}

SystemSize size_of(const Placement& placement, const Operator& equation) {
  SystemSize size{placement.fitted.rows(),
                  std::vector<int>(std::max<std::size_t>(1, placement.hole_rows.size()))};
  for (const Cluster& cluster : placement.clusters)
    size.unknowns[cluster.loop] += cluster.unknowns(equation);
  if (placement.reactions) size.unknowns[0] += placement.reactions->unknowns();
  return size;
}

FitCost cost_of_qr(double rows, double columns) {
  return {qr_operations(rows, columns), sizeof(double) * (rows + columns) * columns};
}

FitCost cost_of(const SystemSize& size) {
  return fits_by_groups(size) ? cost_by_groups(size) : cost_at_once(size);
}

std::vector<ColumnBlock> columns_of(const Placement& placement, const Operator& equation,
                                    const Conditions& conditions) {
  std::vector<ColumnBlock> blocks =
      cluster_columns(placement.clusters, equation, conditions.on_homogeneous);
  if (placement.reactions)
    std::ranges::move(placement.reactions->columns(conditions), std::back_inserter(blocks));
  return blocks;
}

Matrix system_of(const Placement& placement, const Operator& equation,
                 const Conditions& conditions) {
  Matrix system(conditions.rows(), count_unknowns(placement, equation));
  add_blocks(columns_of(placement, equation, conditions), system);
  return system;
}

Matrix fit_placement(const Placement& placement, const Operator& equation, const Matrix& sides,
                     FitPlace& place) {
  const std::vector<ColumnBlock> blocks = columns_of(placement, equation, placement.fitted);
  SystemSize size = size_of(placement, equation);
  size.sides = sides.columns();
  if (!fits_by_groups(size)) return fit_columns(blocks, sides, &place);
  std::vector<int> loops(size.rows);
  for (int hole = 1; hole < std::ssize(placement.hole_rows); ++hole) {
    std::fill(loops.begin() + placement.hole_rows[hole - 1],
              loops.begin() + placement.hole_rows[hole], hole);
  }
  std::optional<Matrix> found =
      fit_by_groups(blocks, loops, sides, [&](std::span<const double> unknowns) {
        std::vector<double> left = placement.fitted.apply(collapse(placement, equation, unknowns));
        placement.fitted.add_springs(reaction_unknowns(placement, unknowns), left);
        return left;
      });
  if (found) return *std::move(found);
  if (!is_affordable(cost_at_once(size))) throw TooLarge{};
  return fit_columns(blocks, sides, &place);
}

std::span<const double> reaction_unknowns(const Placement& placement,
                                          std::span<const double> unknowns) {
  return unknowns.last(placement.reactions ? placement.reactions->unknowns() : 0);
}

Expansion collapse(const Placement& placement, const Operator& equation,
                   std::span<const double> unknowns) {
  std::map<SourceKind, std::pair<std::vector<Position>, std::vector<double>>> by_kind;
  Expansion series;
  for (const Cluster& cluster : placement.clusters) {
    Matrix own(cluster.unknowns(equation), 1);
    std::copy_n(unknowns.begin(), own.rows(), own.entries().begin());
    unknowns = unknowns.subspan(own.rows());
    if (cluster.hole_radius > 0) {
      series.push_back(std::make_shared<LaurentSeries>(equation, cluster.sites.front(),
                                                       cluster.hole_radius, own.entries()));
      continue;
    }
    if (cluster.ties.columns() > 0) own = multiply(cluster.ties, own);
    auto& [sites, coefficients] = by_kind[cluster.kind];
    sites.insert(sites.end(), cluster.sites.begin(), cluster.sites.end());
    coefficients.insert(coefficients.end(), own.entries().begin(), own.entries().end());
  }
  Expansion expansion =
      placement.reactions ? placement.reactions->expansion(unknowns) : Expansion();
  for (auto& [kind, sources] : by_kind) {
    expansion.push_back(std::make_shared<Sources>(kind, equation, std::move(sources.first),
                                                  std::move(sources.second)));
  }
  expansion.insert(expansion.end(), series.begin(), series.end());
  return expansion;
}

}  // namespace biritz::fundamental
