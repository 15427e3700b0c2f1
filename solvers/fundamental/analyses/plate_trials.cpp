#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/analyses/polynomial_rule.h"
#include "solvers/fundamental/analyses/trials.h"
#include "solvers/fundamental/basis/series.h"
#include "solvers/fundamental/fit/system.h"
#include "solvers/fundamental/setup/refusals.h"

namespace biritz::fundamental {
namespace {

/// The degree that the first level has beyond the waves' phase.
constexpr double kSpareDegree = 7;
/// The points on the edges must be close enough to see the polynomials. So they go up a level for
/// each this much of degree per half side.
constexpr double kDensityPerLevel = 12;
/// A shorter edge gets as many loads as one of this length.
constexpr double kShortestEdge = 0.4;
constexpr std::size_t kNodesInBlock = 1024;

/// A partial derivative at a point, and its weight in a row.
struct Partial {
  int point;
  int row;
  double weight;
  Powers powers;
};

/// Products of Chebyshev polynomials. They serve as particular solutions, and each one's load is
/// whatever the operator makes of it. Sums that need no load help the sources to fit the edges.
class Polynomials {
 public:
  Polynomials(const Position& half_sides, Vec2 degrees)
      : basis_{.half_sides = half_sides,
               .counts = {static_cast<int>(degrees.x) + 1, static_cast<int>(degrees.y) + 1, 1}} {
    for (int j = 0; j < basis_.counts[1]; ++j) {
      for (int i = 0; i < basis_.counts[0] && norm({i / degrees.x, j / degrees.y}) <= 1; ++i)
        indices_.emplace_back(i, j);
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(indices_.size()); }

  /// Adds to a column for each polynomial.
  void add(std::span<const Position> points, std::span<const Partial> partials,
           Matrix& sums) const {
    std::array<std::array<Matrix, 5>, 2> tables;
    for (const Partial& partial : partials) {
      for (int axis = 0; axis < 2; ++axis) {
        Matrix& table = tables[axis][partial.powers[axis]];
        if (table.rows() == 0) table = basis_.table(axis, partial.powers[axis], points);
      }
    }
    run_in_blocks(indices_.size(), 8, 0, [&](std::size_t start, std::size_t count) {
      for (const auto& [point, row, weight, powers] : partials) {
        for (int n = static_cast<int>(start); std::cmp_less(n, start + count); ++n) {
          sums(row, n) += weight * tables[0][powers[0]](indices_[n].first, point) *
                          tables[1][powers[1]](indices_[n].second, point);
        }
      }
    });
  }

  void add(const Stencil& stencil, Matrix& sums) const {
    const std::span<const Powers> layout = jet_layout(2);
    std::vector<Partial> partials;
    for (const auto& [point, row, weights] : stencil.entries) {
      for (int i = 0; i < kJetSize; ++i) {
        if (weights[i] != 0) partials.push_back({point, row, weights[i], layout[i]});
      }
    }
    add(stencil.points, partials, sums);
  }

  [[nodiscard]] std::shared_ptr<const Term> sum(const Operator& equation,
                                                std::span<const double> weights) const {
    Matrix coefficients(basis_.counts[0], basis_.counts[1]);
    for (int n = 0; n < size(); ++n)
      coefficients(indices_[n].first, indices_[n].second) = weights[n];
    return std::make_shared<Series>(equation, basis_, std::move(coefficients));
  }

 private:
  SeriesBasis basis_;
  std::vector<std::pair<int, int>> indices_;
};

/// Where an edge can deflect, the forces in the plane push on it. These loads along it stand for
/// that: Chebyshev polynomials, or waves round a closed curve.
struct EdgeLoads {
  Curve curve;
  int first;  ///< The column of the first.
  int count;

  /// Adds the value of each at the parameter t.
  void add(double t, double weight, int row, Matrix& sums) const {
    const double share = (t - curve.from) / (curve.to - curve.from);
    const double angle = std::acos(std::clamp(2 * share - 1, -1.0, 1.0));
    for (int n = 0; n < count; ++n) {
      const int waves = (n + 1) / 2;
      const double phase =
          curve.is_closed() ? std::numbers::pi * (2 * waves * share + n % 2 / 2.0) : n * angle;
      sums(row, first + n) += weight * std::cos(phase);
    }
  }
};

Matrix rows_of(const Matrix& matrix, int first, int count) {
  return copy_of(matrix.view().part(first, 0, count, matrix.columns()));
}

class PlateTrials {
 public:
  PlateTrials(const PreparedProblem& prepared, const Planner& planner, int level, Vec2 degrees)
      : prepared_(prepared),
        equation_(prepared.scaled.equation),
        half_sides_(in_plane(prepared.scaled.half_sides)),
        degrees_(degrees),
        polynomials_(prepared.scaled.half_sides, degrees),
        density_(half_sides_.x > half_sides_.y ? degrees.x / half_sides_.x
                                               : degrees.y / half_sides_.y),
        size_(polynomials_.size()),
        placement_(planner(level + static_cast<int>(density_ / kDensityPerLevel))) {
    if (prepared.problem.analysis->is_buckling()) add_edge_loads();
    if (size_ > kMostTrials) throw TooLarge{};
    check_affordable(
        prepared.problem, level,
        cost_of_qr(placement_.fitted.rows(), count_unknowns(placement_, equation_) + size_));
  }

  TrialSpace fit(FitPlace& place) {
    TrialSpace space(size_);
    Matrix sides(placement_.fitted.rows(), size_);
    add_loads(placement_.fitted, sides);
    for (int n = 0; n < size_; ++n) space.sizes[n] = std::pow(norm_of(sides.column(n)), 2);
    sources_ = fit_placement(placement_, equation_, sides, place);
    for (double& coefficient : sources_.entries()) coefficient = -coefficient;
    space.misfits.push_back(measure(placement_.fitted));
    space.misfits.push_back(measure(placement_.fresh));

    const CellSamples rule = cut_rule();
    for (std::size_t first = 0; first < rule.points.size(); first += kNodesInBlock) {
      const std::size_t count = std::min(kNodesInBlock, rule.points.size() - first);
      integrate(std::span(rule.points).subspan(first, count),
                std::span(rule.weights).subspan(first, count), space);
    }
    if (!edge_loads_.empty()) integrate_edges(space);
    return space;
  }

  [[nodiscard]] Expansion combine(std::span<const double> weights) const {
    std::vector<double> unknowns(sources_.rows());
    for (int n = 0; n < size_; ++n) add_scaled(weights[n], sources_.column(n), unknowns);
    Expansion expansion = collapse(placement_, equation_, unknowns);
    expansion.push_back(polynomials_.sum(equation_, weights));
    return expansion;
  }

 private:
  /// The deflections are not smooth at supports. A wall counts as a slit, which has two sides.
  [[nodiscard]] CellSamples cut_rule() const {
    const SupportLayout& layout = prepared_.scaled.layout;
    Area area{.outline = prepared_.scaled.curves, .rough = layout.points()};
    for (const Curve& wall : layout.lines())
      area.outline.insert(area.outline.end(), {wall, wall.reversed()});
    for (const SupportLayout::Column& column : layout.columns)
      area.rough.push_back(column.centroid);
    return polynomial_rule(area, half_sides_, degrees_);
  }

  void add_edge_loads() {
    for (const Edge& edge : prepared_.outline().edges) {
      if (prepared_.scaled.law_on(edge.part()).support.fixes_value) continue;
      const double length = std::max(edge.curve.length(), kShortestEdge);
      // An odd number, so that each wave has both of its phases.
      const int count =
          3 + 2 * static_cast<int>(density_ * length / (edge.curve.is_closed() ? 3 : 4));
      edge_loads_.push_back({edge.curve, size_, count});
      size_ += count;
    }
  }

  /// What each load leaves of the conditions, before the sources.
  void add_loads(const Conditions& conditions, Matrix& sums) const {
    polynomials_.add(conditions.on_loaded, sums);
    if (edge_loads_.empty()) return;
    for (const auto& [point, row, weight] : conditions.edge_forces) {
      const Vec2 at = in_plane(point);
      const EdgeLoads& loads = *std::ranges::min_element(
          edge_loads_, {}, [&](const EdgeLoads& edge) { return edge.curve.distance_to(at); });
      loads.add(loads.curve.nearest(at), -weight, row, sums);
    }
  }

  /// What each trial function leaves of them.
  [[nodiscard]] Matrix measure(const Conditions& conditions) const {
    Matrix sums = multiply(system_of(placement_, equation_, conditions), sources_);
    add_loads(conditions, sums);
    return sums;
  }

  void integrate(std::span<const Position> points, std::span<const double> weights,
                 TrialSpace& space) const {
    const int count = static_cast<int>(points.size());
    const std::vector<Drive> drives = drives_of(prepared_.problem);
    // For vibration the one drive is the deflection itself.
    std::vector<Jet> operators;
    operators.reserve(drives.size() + 1);
    for (const Drive& drive : drives) operators.push_back(drive.weights);
    if (prepared_.problem.analysis->is_buckling()) operators.push_back(along(2, {}));

    Conditions samples;
    samples.targets.resize(count * operators.size());
    std::vector<Partial> partials;
    const auto left_side = equation_.partials();
    for (int node = 0; node < count; ++node) {
      const double root = std::sqrt(weights[node]);
      for (int i = 0; i < std::ssize(operators); ++i)
        samples.add(points[node], i * count + node, root * operators[i]);
      for (const auto& [factor, powers] : left_side)
        partials.push_back({node, node, root * factor, powers});
    }
    Matrix loads(count, size_);
    polynomials_.add(points, partials, loads);
    const Matrix found = measure(samples);
    space.add_work(loads, rows_of(found, found.rows() - count, count));
    for (int i = 0; i < std::ssize(drives); ++i)
      space.add_drive(drives[i].factor, rows_of(found, i * count, count));
  }

  void integrate_edges(TrialSpace& space) const {
    const auto rule_of = [](const EdgeLoads& edge) {
      return long_gauss(edge.curve.from, edge.curve.to, 2 * edge.count + 8);
    };
    int count = 0;
    for (const EdgeLoads& edge : edge_loads_) count += static_cast<int>(rule_of(edge).size());
    Conditions samples;
    Matrix loads(count, size_);
    for (const EdgeLoads& edge : edge_loads_) {
      for (const auto& [t, weight] : rule_of(edge)) {
        const double root = std::sqrt(weight * edge.curve.speed(t));
        const int row = samples.new_row(0);
        samples.add(position_of(edge.curve.point(t)), row, Jet{{root}});
        edge.add(t, root, row, loads);
      }
    }
    space.add_work(loads, measure(samples));
  }

  const PreparedProblem& prepared_;
  Operator equation_;
  Vec2 half_sides_;
  Vec2 degrees_;
  Polynomials polynomials_;
  double density_;  ///< The degree per half side.
  int size_;        ///< The polynomials, and then the loads on edges.
  std::vector<EdgeLoads> edge_loads_;
  Placement placement_;
  Matrix sources_;  ///< The unknowns of the placement, in a column for each trial function.
};

std::shared_ptr<PlateTrials> place_trials(const PreparedProblem& prepared, const Planner& planner,
                                          int level, double wave_number) {
  const Vec2 degrees =
      std::pow(kLevelGain, level - 1) *
      (wave_number * in_plane(prepared.scaled.half_sides) + Vec2{kSpareDegree, kSpareDegree});
  if (std::numbers::pi / 4 * degrees.x * degrees.y > kMostTrials) throw TooLarge{};
  return std::make_shared<PlateTrials>(prepared, planner, level, degrees);
}

}  // namespace

void size_plate_trials(const PreparedProblem& prepared, const Planner& planner, int level,
                       double wave_number) {
  place_trials(prepared, planner, level, wave_number);
}

TrialSpace plate_trials(const PreparedProblem& prepared, const Planner& planner, int level,
                        double wave_number, FitPlace& place) {
  const auto trials = place_trials(prepared, planner, level, wave_number);
  TrialSpace space = trials->fit(place);
  space.combine = [trials](std::span<const double> weights) { return trials->combine(weights); };
  return space;
}

}  // namespace biritz::fundamental
