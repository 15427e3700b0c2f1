#include "solvers/fundamental/poisson/floating.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solvers/fundamental/basis/series.h"
#include "solvers/fundamental/poisson/surface_rule.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/geometry/quadrature.h"

// Every integral over the domain is moved to its boundary, where a rule can follow any shape.
namespace biritz::fundamental {
namespace {

constexpr int kSamplesInside = 1000;

double scalar_product(const Position& a, const Position& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// In scaled units, what enters the domain. A solution exists only if the two add up to 0.
struct Inflow {
  double from_sources = 0;
  double through_boundary = 0;
  double gross = 0;  ///< With no cancelling.

  [[nodiscard]] double net() const { return from_sources + through_boundary; }
};

class FloatingScheme final : public Scheme {
 public:
  FloatingScheme(std::unique_ptr<Scheme> scheme, const PreparedProblem& prepared, double tolerance)
      : scheme_(std::move(scheme)),
        prepared_(prepared),
        scaled_(prepared.scaled),
        dimension_(scaled_.dimension()),
        tolerance_(tolerance),
        samples_(scaled_.interior_points(kSamplesInside, 1)) {}

  void check_size(int level) const override { require_balance(scheme_->fit_level(level)[0]); }

  std::vector<LevelFit> fit_level(int level) override {
    LevelFit fit = scheme_->fit_level(level)[0];
    if (level == 1) require_balance(fit);
    Matrix constant(1, 1);
    // The rules are finer at each level, so their errors show in the change between levels.
    constant(0, 0) = scaled_.problem.exact ? -offset_from_exact(fit.expansion)
                     : dimension_ == 1     ? -mean_on_line(fit.expansion)
                                           : -mean_of(fit.expansion, level);
    fit.expansion.push_back(std::make_shared<Series>(scaled_.equation, SeriesBasis{}, constant));
    return {fit};
  }

 private:
  static Expansion terms_of(Expansion expansion, bool are_homogeneous) {
    std::erase_if(expansion,
                  [&](const auto& term) { return term->is_homogeneous() != are_homogeneous; });
    return expansion;
  }

  /// A spline holds its point sources. Elsewhere they are homogeneous terms.
  [[nodiscard]] std::span<const PointForce> separate_sources() const {
    return dimension_ == 1 ? std::span<const PointForce>() : scaled_.point_forces;
  }

  /// For each node, its length times the derivative along the normal.
  [[nodiscard]] std::vector<double> fluxes(const Expansion& expansion,
                                           std::span<const EdgeNode> nodes) const {
    const std::vector<Jet> jets = evaluate(expansion, places_of(nodes), 1);
    std::vector<double> found(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      found[i] = nodes[i].length * dot(along(dimension_, {nodes[i].point.normal}), jets[i]);
    }
    return found;
  }

  [[nodiscard]] Inflow inflow_of(const Expansion& expansion, int level) const {
    Inflow inflow;
    const auto add = [&](double& sum, double part) {
      sum += part;
      inflow.gross += std::abs(part);
    };
    const std::vector<EdgeNode> nodes = surface_rule(prepared_, level, true);
    for (const EdgeNode& node : nodes) add(inflow.through_boundary, node.length * node.data.force);
    for (const double flux : fluxes(terms_of(expansion, false), nodes))
      add(inflow.from_sources, -flux);
    for (const PointForce& source : separate_sources()) add(inflow.from_sources, -source.force);
    // Sources that cancel each other need not show on the boundary.
    for (const Jet& jet : evaluate(terms_of(expansion, false), samples_, 2)) {
      inflow.gross +=
          std::abs(dot(laplacian_operator(dimension_), jet)) * scaled_.volume() / kSamplesInside;
    }
    return inflow;
  }

  void require_balance(const LevelFit& fit) const {
    const Inflow inflow = inflow_of(fit.expansion, 3);
    const double doubt = 10 * std::abs(inflow_of(fit.expansion, 2).net() - inflow.net()) +
                         std::max(tolerance_, 10 * fit.load_error) * inflow.gross;
    if (!(std::abs(inflow.net()) > doubt)) return;
    const double unit = -scaled_.unit_force();
    const auto shown = [&](double part) { return std::abs(part) > doubt ? unit * part : 0; };
    refuse(
        scaled_.problem, "boundary",
        fmt::format("there is no solution. With only the slope given, the integrals of the "
                    "sources and of the slope must add up to 0, but they are {:.7g} and {:.7g}, "
                    "an imbalance of {:.7g}. Add {:.9g} to f, or make some part dirichlet",
                    shown(inflow.from_sources), shown(inflow.through_boundary), unit * inflow.net(),
                    -unit * inflow.net() / scaled_.problem.domain.volume()));
  }

  [[nodiscard]] double offset_from_exact(const Expansion& expansion) const {
    std::vector<double> offsets = values_of(expansion, samples_);
    add_scaled(-1, values_of(scaled_.in_scaled(*scaled_.problem.exact), samples_), offsets);
    return std::reduce(offsets.begin(), offsets.end()) / kSamplesInside;
  }

  [[nodiscard]] double mean_on_line(const Expansion& expansion) const {
    const std::vector<Node1d> rule = composite_gauss(prepared_.beam().breaks, 24);
    std::vector<Position> points(rule.size());
    std::ranges::transform(rule, points.begin(), [](Node1d node) { return Position{node.at}; });
    const std::vector<double> values = values_of(expansion, points);
    double integral = 0;
    for (std::size_t i = 0; i < rule.size(); ++i) integral += rule[i].weight * values[i];
    return integral / 2;
  }

  [[nodiscard]] double mean_of(const Expansion& expansion, int level) const {
    const std::vector<EdgeNode> nodes = surface_rule(prepared_, level, true);
    Expansion smooth = terms_of(expansion, false);
    const std::vector<double> loaded_fluxes = fluxes(smooth, nodes);

    // Green's identity with v = |x|²/2d, whose Laplacian is 1. The data give the slope, which near
    // a corner is harder to integrate than the value.
    const auto v = [&](const Position& at) { return scalar_product(at, at) / (2 * dimension_); };
    const std::vector<double> values = values_of(terms_of(expansion, true), places_of(nodes));
    double integral = 0;
    double volume = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const auto& [point, data, length] = nodes[i];
      const double cone = length * scalar_product(point.at, point.normal) / dimension_;
      volume += cone;
      integral += cone * values[i] - v(point.at) * (length * data.force - loaded_fluxes[i]);
    }
    for (const PointForce& source : separate_sources()) integral += source.force * v(source.at);

    // A patch's solution is the Laplacian of a plate's deflection under it.
    Expansion deflections;
    deflections.reserve(prepared_.loads().patches.size());
    for (const auto& patch : prepared_.loads().patches) {
      std::erase(smooth, patch);
      deflections.push_back(std::make_shared<Patch>(Operator{}, patch->rim(), patch->load()));
    }
    for (const double flux : fluxes(deflections, nodes)) integral += flux;
    return integral / volume + integral_by_rays(smooth, level) / scaled_.volume();
  }

  /// Of terms that are smooth in all of the domain's bounds, along rays from the middle of those.
  [[nodiscard]] double integral_by_rays(const Expansion& smooth, int level) const {
    if (smooth.empty()) return 0;
    const std::vector<EdgeNode> nodes = surface_rule(prepared_, level, false);
    std::vector<double> breaks(level + 1);
    for (int i = 0; i <= level; ++i) breaks[i] = 1.0 * i / level;
    double integral = 0;
    for (const Node1d& share : composite_gauss(breaks, dimension_ == 2 ? 32 : 12)) {
      std::vector<Position> points = places_of(nodes);
      for (Position& point : points) {
        for (double& component : point) component *= share.at;
      }
      const std::vector<double> values = values_of(smooth, points);
      const double weight = share.weight * std::pow(share.at, dimension_ - 1);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        const BoundaryPoint& end = nodes[i].point;
        integral += weight * nodes[i].length * scalar_product(end.at, end.normal) * values[i];
      }
    }
    return integral;
  }

  std::unique_ptr<Scheme> scheme_;
  const PreparedProblem& prepared_;
  const NormalizedProblem& scaled_;
  int dimension_;
  double tolerance_;
  std::vector<Position> samples_;
};

}  // namespace

std::unique_ptr<Scheme> with_fixed_mean(std::unique_ptr<Scheme> scheme,
                                        const PreparedProblem& prepared, double tolerance) {
  return std::make_unique<FloatingScheme>(std::move(scheme), prepared, tolerance);
}

}  // namespace biritz::fundamental
