#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/fit/scheme.h"
#include "solvers/fundamental/fit/system.h"
#include "solvers/fundamental/loads/point_forces.h"
#include "solvers/fundamental/loads/smooth_fit.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/problem/anchorage.h"

namespace biritz::fundamental {
namespace {

/// Neurons that meet a load, and whether the boundary data go with them.
struct LoadCase {
  Expansion expansion;
  bool has_data = true;
};

class SourceScheme final : public Scheme {
 public:
  SourceScheme(const PreparedProblem& prepared, std::span<const Position> probes, double tolerance,
               FitPlace& place)
      : scaled_(prepared.scaled),
        probes_(probes),
        tolerance_(tolerance),
        place_(place),
        loads_(prepared.loads()),
        outline_(scaled_.dimension() == 2 ? &prepared.outline() : nullptr),
        planner_(outline_ ? plan_in_plane(scaled_, *outline_) : plan_in_space(scaled_)) {}

  void check_size(int level) const override { require_affordable(planner_(level), level); }

  LevelFit fit_level(int level) override {
    const Placement placement = planner_(level);
    require_affordable(placement, level);
    if (cases_.empty()) meet_loads(norm_of(placement.fitted.targets));

    const int sides = static_cast<int>(cases_.size());
    const Matrix solution = fit_columns(assemble(placement), sides, &place_);
    std::vector<Expansion> expansions;
    for (int side = 0; side < sides; ++side) {
      expansions.push_back(collapse(placement, scaled_.equation, solution.column(side)));
      expansions.back().insert(expansions.back().end(), cases_[side].expansion.begin(),
                               cases_[side].expansion.end());
    }
    std::vector<double> misfits = placement.fresh.apply(expansions[0]);
    add_scaled(-1, placement.fresh.targets, misfits);
    const std::span<const double> forces = reaction_unknowns(placement, solution.column(0));
    for (const auto& [row, unknown, weight] : placement.fresh.on_reactions)
      misfits[row] += weight * forces[unknown];
    LevelFit fit{expansions[0], norm_of(misfits), load_error(expansions), placement.hidden_peak};
    if (placement.reactions) fit.reactions = placement.reactions->reactions(forces);
    if (expansions.size() > 2) fit.with_coarser_load = expansions[2];
    for (const auto& [row, factor] : placement.watched) {
      fit.feature_misfit = std::max(fit.feature_misfit, factor * std::abs(misfits[row]));
    }
    return fit;
  }

 private:
  void require_affordable(const Placement& placement, int level) const {
    check_affordable(scaled_.problem, level, placement.fitted.rows(),
                     count_unknowns(placement, scaled_.equation));
  }

  /// The first case is the problem's. If some of the load is not met, the second is a unit force
  /// spread over the domain, and there may be a third with a coarser fit of the load.
  void meet_loads(double data_size) {
    Expansion known(loads_.patches.begin(), loads_.patches.end());
    known.insert(known.end(), loads_.lines.begin(), loads_.lines.end());
    const std::vector<PointForce>& forces =
        outline_ ? outline_->inner_forces : scaled_.point_forces;
    if (!forces.empty()) known.push_back(under_point_forces(scaled_.equation, forces));
    cases_ = {{known}};
    doubt_ = loads_.patch_misfit;
    // A fit of the load costs little in the plane, so there it goes well past the tolerance.
    const double accuracy = std::max(tolerance_ * (outline_ ? 1e-3 : 0.3), 1e-13);
    SmoothFit fit;
    if (!loads_.rest.is_zero()) {
      // In 3-D there are too few sources to cancel just any polynomial.
      const TieBreaker tie_breaker = [&](int degree) {
        return planner_(std::max(1, (degree + 2) / 7)).fitted;
      };
      fit = fit_smooth(loads_.rest, loads_.cells, scaled_, accuracy, 0.1 * data_size, place_,
                       outline_ ? TieBreaker() : tie_breaker);
      cases_[0].expansion.push_back(fit.series);
      missed_peak_ = fit.missed_peak;
      if (fit.doubt > 1e-13 * fit.total || fit.coarser) doubt_ += fit.doubt;
    }
    if (doubt_ == 0) return;
    cases_.push_back(
        {{fit_smooth(1 / scaled_.volume(), {}, scaled_, 1e-6, 0, place_).series}, false});
    if (!fit.coarser) return;
    known.push_back(fit.coarser);
    cases_.push_back({known});
  }

  [[nodiscard]] Matrix assemble(const Placement& placement) const {
    const Conditions& conditions = placement.fitted;
    const int sides = static_cast<int>(cases_.size());
    Matrix system = system_of(placement, scaled_.equation, conditions, sides);
    for (int side = 0; side < sides; ++side) {
      const std::span<double> column = system.column(system.columns() - sides + side);
      if (cases_[side].has_data) add_scaled(1, conditions.targets, column);
      add_scaled(-1, conditions.apply(cases_[side].expansion), column);
    }
    return system;
  }

  /// Less the mean, if the conditions leave the constant to chance.
  [[nodiscard]] std::vector<double> at_probes(const Expansion& expansion) const {
    std::vector<double> values = values_of(expansion, probes_);
    if (anchorage_of(scaled_.problem) != Anchorage::floating) return values;
    const double mean = std::reduce(values.begin(), values.end()) / std::ssize(values);
    for (double& value : values) value -= mean;
    return values;
  }

  [[nodiscard]] double load_error(const std::vector<Expansion>& expansions) const {
    if (expansions.size() == 1) return 0;
    const std::vector<double> values = at_probes(expansions[0]);
    double error =
        doubt_ * norm_of(at_probes(expansions[1])) + missed_peak_ * std::sqrt(probes_.size());
    if (expansions.size() > 2) error += distance_between(at_probes(expansions[2]), values);
    return error / norm_of(values);
  }

  const NormalizedProblem& scaled_;
  std::span<const Position> probes_;
  double tolerance_;
  FitPlace& place_;
  const Loads& loads_;
  const Outline* outline_;  ///< Null in 3-D.
  Planner planner_;
  std::vector<LoadCase> cases_;
  double doubt_ = 0;  ///< A total force.
  double missed_peak_ = 0;
};

}  // namespace

std::unique_ptr<Scheme> make_source_scheme(const PreparedProblem& prepared,
                                           std::span<const Position> probes, double tolerance,
                                           FitPlace& place) {
  return std::make_unique<SourceScheme>(prepared, probes, tolerance, place);
}

}  // namespace biritz::fundamental
