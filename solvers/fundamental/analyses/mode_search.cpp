#include "solvers/fundamental/analyses/mode_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "solvers/fundamental/analyses/modal_solution.h"
#include "solvers/fundamental/analyses/mode_shape.h"
#include "solvers/fundamental/analyses/trials.h"
#include "solvers/fundamental/fit/ending.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/fundamental/setup/rigid_motion.h"

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

constexpr int kMostModeLevels = 12;
/// Levels in a row that fail to cut the estimate by a third, after which refinement has stalled.
constexpr int kMostIdleModeLevels = 2;
/// The scaled foundation that holds up a free plate for its static solutions. It is a little below
/// the first eigenvalue of most.
constexpr double kHoldingFoundation = 10;
/// One level is not believed to gain more than this factor.
constexpr double kGreatestGain = 1e4;
/// Rounding and the penalties leave about this much, which no change between levels need show.
constexpr double kLeastError = 1e-10;

constexpr const char* kCauseOfTrials =
    "Many modes, many waves along a slender plate, and many corners, holes or supports need many "
    "functions";

/// The modes at one level, without the rigid motions.
struct ModeLevel {
  std::vector<double> values;
  std::vector<double> changes;  ///< Relative, since the level before.
  std::vector<double> errors;   ///< Empty if they are not known.
  std::vector<Expansion> shapes;
  double residual = 0;

  [[nodiscard]] double estimate() const {
    return errors.empty() ? INFINITY : std::ranges::max(errors);
  }
};

class ModeSearch {
 public:
  ModeSearch(const Problem& problem, Run& run)
      : run_(run),
        analysis_(*problem.analysis),
        plate_(problem.equation.plate),
        prepared_(std::make_shared<PreparedProblem>(static_problem_of(problem))),
        scaled_(prepared_->scaled),
        tolerance_(problem.solver.tolerance.value_or(1e-6)) {
    check_limits(scaled_);
    if (!analysis_.is_buckling()) rigid_ = count_rigid_motions(scaled_);
    if (plate_.foundation == 0) left_out_ = rigid_;
    // Weyl's law, which leaves out how the edges are held.
    const double count = analysis_.modes + left_out_;
    wave_number_ = scaled_.dimension() == 1 ? pi * (count + 1) / 2
                                            : std::sqrt(4 * pi * count / scaled_.volume());
  }

  void solve() {
    Result& result = run_.result;
    try {
      const std::string obstacle = refine();
      if (!obstacle.empty()) fall_short(obstacle);
    } catch (const TooLarge&) {
      if (!best_)
        refuse(scaled_.problem, "analysis", fmt::format("this is too large. {}", kCauseOfTrials));
      fall_short(fmt::format("the next level is too large. {}", kCauseOfTrials));
    } catch (const Stopped& stopped) {
      fall_short(stopped.cause());
      note_stop(stopped, result);
    }
    note_device(place_, result);
    if (!best_) return;
    std::vector<Mode> modes;
    modes.reserve(best_->values.size());
    for (std::size_t i = 0; i < best_->values.size(); ++i) {
      modes.push_back(
          {best_->values[i], best_->errors.empty() ? std::nullopt : std::optional(best_->errors[i]),
           std::make_shared<FittedSolution>(prepared_, best_->shapes[i], Comparison{})});
    }
    result.solution = std::make_shared<ModalSolution>(std::move(modes));
    if (!best_->errors.empty()) result.estimated_error = best_->estimate();
  }

 private:
  /// Returns what kept the estimate from the tolerance, if anything.
  std::string refine() {
    Planner planner;
    if (scaled_.dimension() == 2) planner = plan_in_plane(scaled_, prepared_->outline());
    ModeLevel previous;
    for (int number = 1, idle = 0; number <= kMostModeLevels && idle < kMostIdleModeLevels;
         ++number) {
      run_.poll(best_ ? 0 : -INFINITY);
      const TrialSpace space = planner
                                   ? plate_trials(*prepared_, planner, number, wave_number_, place_)
                                   : beam_trials(*prepared_, number, wave_number_);
      std::vector<RitzPair> pairs =
          lowest_pairs(space, analysis_.modes + left_out_, reach_at(number));
      const bool is_resolved = follow_waves(pairs, number);
      if (std::ssize(pairs) <= left_out_) continue;
      ModeLevel level = measure(pairs, previous, is_resolved);
      run_.record({number, run_.seconds(), level.residual});
      run_.result.steps = run_.progress.step = number;

      const double before = best_ ? best_->estimate() : INFINITY;
      idle = std::isinf(before) || level.estimate() < before / 1.5 ? 0 : idle + 1;
      previous = level;
      if (level.estimate() > before) continue;
      level.shapes = shapes_with_unit_peak(space, std::span(pairs).subspan(left_out_), scaled_);
      best_ = std::move(level);
      if (best_->estimate() <= tolerance_) return "";
    }
    return best_ && !best_->errors.empty()
               ? "finer levels gain little. Re-entrant corners, small holes and point supports "
                 "slow the modes down, and the tolerance may be near the limit of rounding"
               : "the modes have more waves than the method can follow";
  }

  [[nodiscard]] Reach reach_at(int level) const {
    const double square = std::pow(std::pow(kLevelGain, level) * wave_number_, 2);
    const double load = scaled_.equation.symbol(square);
    return {analysis_.is_buckling() ? load / square : load, load};
  }

  /// No mode below the highest has a shorter wave than that one's eigenvalue allows, so a level
  /// that resolves this wave skips none. Returns whether it did, and readies the next level.
  bool follow_waves(const std::vector<RitzPair>& pairs, int level) {
    double needed = INFINITY;
    if (std::ssize(pairs) == analysis_.modes + left_out_) {
      const double highest = pairs.back().eigenvalue;
      needed = std::pow(highest, analysis_.is_buckling() ? 0.5 : 0.25);
    }
    const double gain = std::pow(kLevelGain, level);
    if (needed <= gain * wave_number_) return true;
    // A coarse level overrates the eigenvalue.
    wave_number_ = std::min(needed / gain, 2 * wave_number_);
    return false;
  }

  /// The frequency or the load factor.
  [[nodiscard]] double value_of(double eigenvalue) const {
    const double square = scaled_.frame.length * scaled_.frame.length;
    if (analysis_.is_buckling())
      return eigenvalue * plate_.rigidity / square / -analysis_.forces[0].force;
    const double bending = std::max(eigenvalue - scaled_.equation.foundation, 0.0);
    return std::sqrt(bending * plate_.rigidity / square / square + plate_.foundation) /
           std::sqrt(*plate_.mass) / (2 * pi);
  }

  [[nodiscard]] ModeLevel measure(const std::vector<RitzPair>& pairs, const ModeLevel& previous,
                                  bool is_resolved) const {
    ModeLevel level;
    for (int index = left_out_; index < std::ssize(pairs); ++index) {
      const RitzPair& pair = pairs[index];
      const std::size_t i = level.values.size();
      // A rigid motion on a foundation has no bending in it.
      const auto value_at = [&](double eigenvalue) {
        return value_of(index < rigid_ ? 0 : eigenvalue);
      };
      const double value = level.values.emplace_back(value_at(pair.eigenvalue));
      level.residual = std::max(level.residual, pair.residual);
      if (std::ssize(previous.values) != analysis_.modes) continue;
      // The change is about the error of the level before, which this one has more than halved. Two
      // levels can also agree by chance, or both miss a condition.
      level.changes.push_back(std::abs(previous.values[i] / value - 1));
      const double misfit = value_at(pair.eigenvalue * (1 + pair.doubt));
      const double earlier = previous.changes.empty() ? 0 : previous.changes[i] / kGreatestGain;
      const double error = std::max({level.changes[i], misfit / value - 1, earlier, kLeastError});
      level.errors.push_back(error < 1 ? error : 1);
    }
    if (!is_resolved) level.errors.clear();
    if (std::ssize(level.values) != analysis_.modes) level.changes.clear();
    return level;
  }

  void fall_short(const std::string& obstacle) {
    run_.result.outcome = best_ ? Outcome::not_converged : Outcome::diverged;
    run_.result.reason =
        shortfall(best_ && !best_->errors.empty() ? std::optional(best_->estimate()) : std::nullopt,
                  tolerance_, obstacle);
  }

  Run& run_;
  const Analysis& analysis_;
  const Plate& plate_;  ///< With the user's foundation.
  std::shared_ptr<const PreparedProblem> prepared_;
  const NormalizedProblem& scaled_;
  double tolerance_;
  FitPlace place_{run_.options().device, run_.options().on_note};
  int rigid_ = 0;     ///< The first modes, which do not bend.
  int left_out_ = 0;  ///< Those of them that have no frequency.
  double wave_number_ = 0;
  std::optional<ModeLevel> best_;
};

}  // namespace

Problem static_problem_of(const Problem& problem) {
  Problem unloaded = problem;
  if (problem.analysis->is_buckling()) return unloaded;
  // An even foundation adds the same to each ω², and changes no shape.
  const NormalizedProblem scaled(problem);
  Plate& plate = unloaded.equation.plate;
  plate.foundation = count_rigid_motions(scaled) == 0
                         ? 0
                         : kHoldingFoundation * plate.rigidity / std::pow(scaled.frame.length, 4);
  return unloaded;
}

void find_modes(const Problem& problem, Run& run) { ModeSearch(problem, run).solve(); }

}  // namespace biritz::fundamental
