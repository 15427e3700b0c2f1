#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solvers/fundamental/basis/multiple.h"
#include "solvers/fundamental/cases/joint_evaluation.h"
#include "solvers/fundamental/fit/scheme.h"
#include "solvers/fundamental/fit/system.h"
#include "solvers/fundamental/loads/particular.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/problem/anchorage.h"

namespace biritz::fundamental {
namespace {

/// The share of each summand that rounding leaves in a sum of solutions.
constexpr double kRoundingOfSum = 1e-14;

/// One right side of the fit.
struct Side {
  Expansion particular;
  /// Whose boundary data or edge loads go with it, if anyone's. A case has only the latter.
  const PreparedProblem* owner = nullptr;
  /// As in `ParticularSolution`.
  double doubt = 0;
  double missed_peak = 0;
  int coarser = -1;  ///< The side with a coarser fit of the load, if there is one.
};

/// A sum of sides, each by its index and with its factor.
struct Sum {
  std::vector<std::pair<int, double>> parts;
  Expansion particular;

  /// Of what is linear in the sides, and which each one has in `values`.
  [[nodiscard]] std::vector<double> of(const std::vector<std::vector<double>>& values) const {
    std::vector<double> sum(values.front().size());
    for (const auto& [side, factor] : parts) add_scaled(factor, values[side], sum);
    return sum;
  }
};

/// What is asked for: the problem's solution, or that of one case or combination.
struct Wanted {
  Sum sum;
  std::optional<Sum> coarser;
};

class SourceScheme final : public Scheme {
 public:
  SourceScheme(const PreparedProblem& prepared, std::span<const Position> probes, double tolerance,
               FitPlace& place)
      : prepared_(prepared),
        scaled_(prepared.scaled),
        probes_(probes),
        tolerance_(tolerance),
        place_(place),
        planner_(is_plane() ? plan_in_plane(scaled_, prepared.outline()) : plan_in_space(scaled_)) {
  }

  void check_size(int level) const override { require_affordable(planner_(level), level); }

  std::vector<LevelFit> fit_level(int level) override {
    const Placement placement = planner_(level);
    require_affordable(placement, level);
    if (sides_.empty()) choose_sides(norm_of(placement.fitted.targets));

    const std::vector<std::vector<double>> unknowns = solve(placement);
    std::vector<Expansion> solutions;
    solutions.reserve(sides_.size());
    for (std::size_t side = 0; side < sides_.size(); ++side)
      solutions.push_back(expansion_of(placement, unknowns[side], sides_[side].particular));
    const std::vector<std::vector<double>> misfits = misfits_of(placement, solutions, unknowns);
    const std::vector<std::vector<double>> values = values_at_probes(solutions);

    std::vector<LevelFit> fits;
    for (const Wanted& wanted : wanted_) {
      const std::vector<double> own = wanted.sum.of(unknowns);
      const std::vector<double> misfit = wanted.sum.of(misfits);
      LevelFit& fit = fits.emplace_back(
          LevelFit{expansion_of(placement, own, wanted.sum.particular), norm_of(misfit),
                   values.empty() ? 0 : load_error(wanted, values), placement.hidden_peak});
      if (placement.reactions)
        fit.reactions = placement.reactions->reactions(reaction_unknowns(placement, own));
      if (const std::optional<Sum>& coarser = wanted.coarser)
        fit.with_coarser_load = expansion_of(placement, coarser->of(unknowns), coarser->particular);
      for (const auto& [row, factor] : placement.watched)
        fit.feature_misfit = std::max(fit.feature_misfit, factor * std::abs(misfit[row]));
    }
    return fits;
  }

 private:
  [[nodiscard]] bool is_plane() const { return scaled_.dimension() == 2; }

  void require_affordable(const Placement& placement, int level) const {
    check_affordable(scaled_.problem, level, cost_of(size_of(placement, scaled_.equation)));
  }

  /// With cases, the problem's own side has just its settlements and edge data, which every case
  /// and combination holds once. Only the first `measured_` sides go into what is wanted. If some
  /// load is not met, the last is a unit force spread over the domain.
  void choose_sides(double data_size) {
    const std::vector<LoadCase>& cases = scaled_.problem.equation.plate.cases;
    std::vector<const PreparedProblem*> owners;
    for (std::size_t i = 0; i < cases.size() && !cases[i].is_combination(); ++i)
      owners.push_back(prepared_.cases[i].get());
    std::vector<std::pair<int, double>> always;
    if (cases.empty() || scaled_.problem.has_support_data()) {
      always.emplace_back(static_cast<int>(owners.size()), 1);
      owners.push_back(&prepared_);
    }
    measured_ = owners.size();
    sides_.resize(measured_);
    for (std::size_t side = 0; side < measured_; ++side)
      set_side(side, *owners[side], owners[side] == &prepared_ ? data_size : 0);
    if (std::ranges::any_of(sides_, [](const Side& side) { return side.doubt != 0; }))
      sides_.push_back({{fit_smooth(1 / scaled_.volume(), {}, scaled_, 1e-6, 0, place_).series}});

    if (cases.empty()) want(always);
    for (int i = 0; i < std::ssize(cases); ++i) {
      std::vector<std::pair<int, double>> parts = cases[i].factors;
      if (parts.empty()) parts.emplace_back(i, 1);
      std::erase_if(parts, [](const auto& part) { return part.second == 0; });
      parts.insert(parts.end(), always.begin(), always.end());
      want(parts);
    }
  }

  void set_side(std::size_t side, const PreparedProblem& owner, double data_size) {
    // A fit of the load costs little in the plane, so there it goes well past the tolerance.
    const double accuracy = std::max(tolerance_ * (is_plane() ? 1e-3 : 0.3), 1e-13);
    // In 3-D there are too few sources to cancel just any polynomial.
    const TieBreaker tie_breaker = [&](int degree) {
      return planner_(std::max(1, (degree + 2) / 7)).fitted;
    };
    const ParticularSolution found = meet_loads(owner, accuracy, 0.1 * data_size, place_,
                                                is_plane() ? TieBreaker() : tie_breaker);
    sides_[side] = {found.expansion, &owner, found.doubt, found.missed_peak};
    if (found.coarser.empty()) return;
    sides_[side].coarser = static_cast<int>(sides_.size());
    sides_.push_back({found.coarser, &owner});
  }

  void want(const std::vector<std::pair<int, double>>& parts) {
    Wanted& wanted = wanted_.emplace_back(Wanted{sum_of(parts)});
    std::vector<std::pair<int, double>> coarser = parts;
    for (auto& [side, factor] : coarser) side = std::max(side, sides_[side].coarser);
    if (coarser != parts) wanted.coarser = sum_of(coarser);
  }

  [[nodiscard]] Sum sum_of(const std::vector<std::pair<int, double>>& parts) const {
    Sum sum{parts};
    for (const auto& [side, factor] : parts) {
      for (const auto& term : sides_[side].particular)
        sum.particular.push_back(factor == 1 ? term : std::make_shared<Multiple>(factor, term));
    }
    return sum;
  }

  [[nodiscard]] std::vector<double> targets_of(const Side& side, const Conditions& rows) const {
    if (side.owner == nullptr) return std::vector<double>(rows.targets.size());
    return side.owner == &prepared_ ? rows.targets : edge_loads_in(rows, *side.owner);
  }

  /// The unknowns of each side.
  [[nodiscard]] std::vector<std::vector<double>> solve(const Placement& placement) const {
    const Conditions& rows = placement.fitted;
    Matrix right(rows.rows(), static_cast<int>(sides_.size()));
    for (int side = 0; side < right.columns(); ++side) {
      add_scaled(1, targets_of(sides_[side], rows), right.column(side));
      add_scaled(-1, rows.apply(sides_[side].particular), right.column(side));
    }
    const Matrix solution = fit_placement(placement, scaled_.equation, right, place_);
    std::vector<std::vector<double>> unknowns;
    unknowns.reserve(sides_.size());
    for (int side = 0; side < right.columns(); ++side)
      unknowns.emplace_back(solution.column(side).begin(), solution.column(side).end());
    return unknowns;
  }

  [[nodiscard]] Expansion expansion_of(const Placement& placement, std::span<const double> unknowns,
                                       const Expansion& particular) const {
    Expansion expansion = collapse(placement, scaled_.equation, unknowns);
    expansion.insert(expansion.end(), particular.begin(), particular.end());
    return expansion;
  }

  /// In the fresh rows.
  [[nodiscard]] std::vector<std::vector<double>> misfits_of(
      const Placement& placement, std::span<const Expansion> solutions,
      const std::vector<std::vector<double>>& unknowns) const {
    const Conditions& rows = placement.fresh;
    std::vector<std::vector<double>> misfits = rows.apply_to_each(solutions.first(measured_));
    for (std::size_t side = 0; side < measured_; ++side) {
      add_scaled(-1, targets_of(sides_[side], rows), misfits[side]);
      rows.add_springs(reaction_unknowns(placement, unknowns[side]), misfits[side]);
    }
    return misfits;
  }

  /// Less the mean, if the conditions leave the constant to chance. A single side needs none.
  [[nodiscard]] std::vector<std::vector<double>> values_at_probes(
      const std::vector<Expansion>& solutions) const {
    if (solutions.size() == 1) return {};
    std::vector<JetRequest> requests;
    requests.reserve(solutions.size());
    for (const Expansion& solution : solutions) requests.push_back({solution, probes_});
    std::vector<std::vector<double>> values;
    for (const std::vector<Jet>& jets : evaluate_jointly(requests, 0)) {
      std::vector<double>& own = values.emplace_back(jets.size());
      std::ranges::transform(jets, own.begin(), [](const Jet& jet) { return jet[0]; });
      if (anchorage_of(scaled_.problem) != Anchorage::floating) continue;
      const double mean = std::reduce(own.begin(), own.end()) / std::ssize(own);
      for (double& value : own) value -= mean;
    }
    return values;
  }

  /// The errors of the parts add up, even where the parts themselves cancel.
  [[nodiscard]] double load_error(const Wanted& wanted,
                                  const std::vector<std::vector<double>>& values) const {
    const std::vector<double> own = wanted.sum.of(values);
    double error = wanted.coarser ? distance_between(wanted.coarser->of(values), own) : 0;
    for (const auto& [side, factor] : wanted.sum.parts) {
      error += std::abs(factor) * (sides_[side].doubt * norm_of(values.back()) +
                                   sides_[side].missed_peak * std::sqrt(probes_.size()) +
                                   kRoundingOfSum * norm_of(values[side]));
    }
    return error == 0 ? 0 : error / norm_of(own);
  }

  const PreparedProblem& prepared_;
  const NormalizedProblem& scaled_;
  std::span<const Position> probes_;
  double tolerance_;
  FitPlace& place_;
  Planner planner_;
  std::vector<Side> sides_;
  std::size_t measured_ = 0;
  std::vector<Wanted> wanted_;
};

}  // namespace

std::unique_ptr<Scheme> make_source_scheme(const PreparedProblem& prepared,
                                           std::span<const Position> probes, double tolerance,
                                           FitPlace& place) {
  return std::make_unique<SourceScheme>(prepared, probes, tolerance, place);
}

}  // namespace biritz::fundamental
