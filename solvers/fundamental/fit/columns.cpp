#include "solvers/fundamental/fit/columns.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/basis/radial.h"

namespace biritz::fundamental {
namespace {

/// What they make of a block's neurons stays in the cache.
constexpr std::size_t kEntriesAtOnce = 128;
constexpr std::size_t kSitesInBlock = 12;

/// Neighbouring entries of a stencil.
class Stretch {
 public:
  Stretch(const Stencil& stencil, std::span<const Stencil::Entry> entries)
      : entries_(entries),
        points_(&stencil.points[entries.front().point],
                entries.back().point - entries.front().point + 1),
        order_(stencil.order) {
    constexpr int kStep = cpu::OperatorTable::kRowStep;
    const int count = static_cast<int>(entries.size());
    table_ = Matrix((count + kStep - 1) / kStep * kStep, cpu::OperatorTable::kColumns);
    for (int row = 0; row < table_.rows(); ++row) {
      const Stencil::Entry& entry = entries[std::min(row, count - 1)];
      for (const int axis : {0, 1}) table_(row, axis) = stencil.points[entry.point][axis];
      for (int i = 0; i < kJetSize; ++i) table_(row, 2 + i) = entry.weights[i];
    }
    for (const Position& point : points_) spread_ = std::max(spread_, distance_to(point));
  }

  /// On a stiff foundation most sites do not.
  [[nodiscard]] bool feels(std::span<const Position> sites, const Operator& equation) const {
    const double reach = RadialKernels::kReach * equation.decay_length() + spread_;
    return std::ranges::any_of(sites, [&](const Position& at) { return distance_to(at) < reach; });
  }

  /// A row for each entry, and a column for each neuron at these of a cluster's sites.
  void apply(const Cluster& cluster, std::span<const Position> sites, const Operator& equation,
             Matrix& values) const {
    const int width = neurons_per_source(cluster.kind, equation);
    const int count = static_cast<int>(sites.size());
    values.reset(table_.rows(), width * count);
    if (cluster.kind == SourceKind::pole && !equation.has_foundation()) {
      cpu::apply_to_poles({&table_(0, 0), table_.rows()},
                          cluster.hole_radius > 0
                              ? cpu::PoleSet{sites.first(1), width, count, cluster.hole_radius}
                              : cpu::PoleSet{sites, width},
                          &values(0, 0));
      return;
    }
    std::vector<SourceJets> jets(points_.size());
    for (int site = 0; site < count; ++site) {
      source_jets(cluster.kind, equation, sites[site], points_, order_, jets);
      for (int row = 0; row < std::ssize(entries_); ++row) {
        const SourceJets& neurons = jets[entries_[row].point - entries_.front().point];
        for (int n = 0; n < width; ++n)
          values(row, site * width + n) = dot(entries_[row].weights, neurons[n]);
      }
    }
  }

  /// Adds each entry's values to its row, from this column on.
  void add(const Matrix& values, Matrix& system, int first) const {
    for (int column = 0; column < values.columns(); ++column) {
      const std::span<double> sums = system.column(first + column);
      for (int i = 0; i < std::ssize(entries_); ++i) sums[entries_[i].row] += values(i, column);
    }
  }

 private:
  [[nodiscard]] double distance_to(const Position& point) const {
    return norm(in_plane(point) - in_plane(points_.front()));
  }

  std::span<const Stencil::Entry> entries_;
  std::span<const Position> points_;
  int order_;
  Matrix table_;       ///< As in `cpu::OperatorTable`.
  double spread_ = 0;  ///< How far the points lie from the first.
};

void add_columns(const Cluster& cluster, std::span<const Position> sites, const Operator& equation,
                 std::span<const Stretch> stretches, Matrix& system, int first) {
  Matrix values;
  for (const Stretch& stretch : stretches) {
    stop_point();
    if (!stretch.feels(sites, equation)) continue;
    stretch.apply(cluster, sites, equation, values);
    if (cluster.ties.columns() > 0) {
      stretch.add(multiply(values, cluster.ties), system, first);
    } else {
      stretch.add(values, system, first);
    }
  }
}

}  // namespace

std::vector<ColumnBlock> cluster_columns(std::span<const Cluster> clusters,
                                         const Operator& equation, const Stencil& stencil) {
  const auto stretches = std::make_shared<std::vector<Stretch>>();
  for (std::span rest = stencil.entries; !rest.empty();) {
    const std::size_t count = std::min(kEntriesAtOnce, rest.size());
    stretches->emplace_back(stencil, rest.first(count));
    rest = rest.subspan(count);
  }
  std::vector<ColumnBlock> blocks;
  for (const Cluster& cluster : clusters) {
    const bool is_whole = cluster.ties.columns() > 0 || cluster.hole_radius > 0;
    for (std::span rest = cluster.sites; !rest.empty();) {
      const auto sites = is_whole ? rest : rest.first(std::min(kSitesInBlock, rest.size()));
      rest = rest.subspan(sites.size());
      const int count =
          is_whole ? cluster.unknowns(equation)
                   : static_cast<int>(sites.size()) * neurons_per_source(cluster.kind, equation);
      const auto add = [&cluster, &equation, sites, stretches](Matrix& system, int first) {
        add_columns(cluster, sites, equation, *stretches, system, first);
      };
      blocks.push_back({count, add, cluster.loop});
    }
  }
  return blocks;
}

}  // namespace biritz::fundamental
