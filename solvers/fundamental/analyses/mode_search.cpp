#include "solvers/fundamental/analyses/mode_search.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "solvers/fundamental/analyses/modal_solution.h"
#include "solvers/fundamental/analyses/mode_shape.h"
#include "solvers/fundamental/analyses/trials.h"
#include "solvers/fundamental/fit/refinement.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/fundamental/setup/rigid_motion.h"

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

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

  [[nodiscard]] double estimate() const {
    return errors.empty() ? INFINITY : std::ranges::max(errors);
  }
};

/// The unloaded problem whose static solutions serve for the analysis. It may have another
/// foundation.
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

class ModeSearch final : public Refinement {
 public:
  ModeSearch(const Problem& problem, Run& run)
      : Refinement(run, problem.solver.tolerance.value_or(1e-6)),
        analysis_(*problem.analysis),
        plate_(problem.equation.plate),
        prepared_(std::make_shared<PreparedProblem>(static_problem_of(problem))),
        scaled_(prepared_->scaled) {
    check_limits(scaled_);
    // The misfit of the conditions is held down by a penalty, and need not fall.
    run.result.wording.loss = "estimated error";
    if (!analysis_.is_buckling()) rigid_ = count_rigid_motions(scaled_);
    if (plate_.foundation == 0) left_out_ = rigid_;
    // Weyl's law, which leaves out how the edges are held.
    const double count = analysis_.modes + left_out_;
    wave_number_ = scaled_.dimension() == 1 ? pi * (count + 1) / 2
                                            : std::sqrt(4 * pi * count / scaled_.volume());
  }

 private:
  [[nodiscard]] const Planner& planner() {
    if (!planner_) planner_ = plan_in_plane(scaled_, prepared_->outline());
    return planner_;
  }

  void size_first_level() override {
    if (scaled_.dimension() == 1) return size_beam_trials(*prepared_, 1, wave_number_);
    size_plate_trials(*prepared_, planner(), 1, wave_number_);
  }

  bool solve_level(int number) override {
    const TrialSpace space =
        scaled_.dimension() == 1
            ? beam_trials(*prepared_, number, wave_number_)
            : plate_trials(*prepared_, planner(), number, wave_number_, place_);
    std::vector<RitzPair> pairs =
        lowest_pairs(space, analysis_.modes + left_out_, reach_at(number));
    const bool is_resolved = follow_waves(pairs, number);
    if (std::ssize(pairs) <= left_out_) return true;
    ModeLevel level = previous_ = measure(pairs, previous_, is_resolved);
    record(number, std::min(level.estimate(), 1.0));

    const double before = best_ ? best_->estimate() : INFINITY;
    patience_.note(std::isinf(before) || level.estimate() < before / 1.5);
    if (level.estimate() <= before) {
      level.shapes = shapes_with_unit_peak(space, std::span(pairs).subspan(left_out_), scaled_);
      best_ = std::move(level);
    }
    return best_->estimate() > tolerance_ && !patience_.is_spent();
  }

  [[nodiscard]] bool has_answer() const override { return best_.has_value(); }

  [[nodiscard]] std::shared_ptr<const Solution> answer() const override {
    std::vector<Mode> modes;
    modes.reserve(best_->values.size());
    for (std::size_t i = 0; i < best_->values.size(); ++i) {
      modes.push_back(
          {best_->values[i], best_->errors.empty() ? std::nullopt : std::optional(best_->errors[i]),
           std::make_shared<FittedSolution>(prepared_, best_->shapes[i], Comparison{})});
    }
    return std::make_shared<ModalSolution>(std::move(modes));
  }

  [[nodiscard]] std::optional<double> estimate() const override {
    return best_ && !best_->errors.empty() ? std::optional(best_->estimate()) : std::nullopt;
  }

  [[nodiscard]] std::string obstacle(const std::string& limit) const override {
    if (!limit.empty()) return limit;
    return estimate()
               ? "finer levels gain little. Re-entrant corners, small holes and point supports "
                 "slow the modes down, and the tolerance may be near the limit of rounding"
               : "the modes have more waves than the method can follow";
  }

  [[nodiscard]] std::string cause_of_size() const override { return kCauseOfTrials; }

  void refuse_first_level() const override {
    refuse(scaled_.problem, "analysis", "this is too large. " + cause_of_size());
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

  const Analysis& analysis_;
  const Plate& plate_;  ///< With the user's foundation.
  std::shared_ptr<const PreparedProblem> prepared_;
  const NormalizedProblem& scaled_;
  Planner planner_;   ///< Only in 2-D.
  int rigid_ = 0;     ///< The first modes, which do not bend.
  int left_out_ = 0;  ///< Those of them that have no frequency.
  double wave_number_ = 0;
  std::optional<ModeLevel> best_;
  ModeLevel previous_;
  Patience patience_;
};

}  // namespace

std::unique_ptr<Refinement> mode_search(const Problem& problem, Run& run) {
  return std::make_unique<ModeSearch>(problem, run);
}

}  // namespace biritz::fundamental
