#include "solvers/fundamental/fit/system.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/basis/laurent.h"

namespace biritz::fundamental {
namespace {

/// Writes the columns of a cluster's unknowns, from `first` on.
void fill_columns(const Cluster& cluster, const Operator& equation, const Stencil& stencil,
                  int first, Matrix& system) {
  const int width = neurons_per_source(cluster.kind, equation);
  const bool is_tied = cluster.ties.columns() > 0;
  std::vector<SourceJets> jets(stencil.points.size());
  Matrix loose(is_tied ? system.rows() : 0, width);
  for (int site = 0; site < std::ssize(cluster.sites); ++site) {
    if (cluster.hole_radius > 0) {
      laurent_jets(cluster.sites[site], cluster.hole_radius, site + 1, stencil.points, jets);
    } else {
      source_jets(cluster.kind, equation, cluster.sites[site], stencil.points, stencil.order, jets);
    }
    std::ranges::fill(loose.entries(), 0);
    double* columns = is_tied ? &loose(0, 0) : &system(0, first + site * width);
    for (const Stencil::Entry& entry : stencil.entries) {
      for (int neuron = 0; neuron < width; ++neuron) {
        columns[neuron * system.rows() + entry.row] +=
            dot(entry.weights, jets[entry.point][neuron]);
      }
    }
    for (int tied = 0; tied < cluster.ties.columns() * width; ++tied) {
      const double weight = cluster.ties(site * width + tied % width, tied / width);
      if (weight != 0)
        add_scaled(weight, loose.column(tied % width), system.column(first + tied / width));
    }
  }
}

/// The first unknown of each cluster, and then their number.
std::vector<int> first_unknowns(const Placement& placement, const Operator& equation) {
  std::vector<int> firsts{0};
  for (const Cluster& cluster : placement.clusters) {
    firsts.push_back(firsts.back() + cluster.unknowns(equation));
  }
  return firsts;
}

}  // namespace

int count_unknowns(const Placement& placement, const Operator& equation) {
  return first_unknowns(placement, equation).back() +
         (placement.reactions ? placement.reactions->unknowns() : 0);
}

Matrix system_of(const Placement& placement, const Operator& equation, const Conditions& conditions,
                 int sides) {
  const std::vector<int> firsts = first_unknowns(placement, equation);
  Matrix system(conditions.rows(), count_unknowns(placement, equation) + sides);
  run_in_parallel(placement.clusters.size(), 0, [&](std::size_t index) {
    fill_columns(placement.clusters[index], equation, conditions.on_homogeneous, firsts[index],
                 system);
  });
  if (placement.reactions) placement.reactions->fill_columns(conditions, firsts.back(), system);
  return system;
}

Matrix fit_placement(const Placement& placement, const Operator& equation, const Matrix& sides,
                     FitPlace& place) {
  Matrix system = system_of(placement, equation, placement.fitted, sides.columns());
  std::ranges::copy(sides.entries(), system.entries().last(sides.entries().size()).begin());
  return fit_columns(std::move(system), sides.columns(), &place);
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
