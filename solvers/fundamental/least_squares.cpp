#include "solvers/fundamental/least_squares.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/linalg/matrix.h"
#include "solvers/fundamental/analyses/modal_solution.h"
#include "solvers/fundamental/analyses/mode_search.h"
#include "solvers/fundamental/fit/ending.h"
#include "solvers/fundamental/fit/scheme.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/loads/scan.h"
#include "solvers/fundamental/poisson/poisson.h"
#include "solvers/fundamental/results/extremes.h"
#include "solvers/fundamental/setup/refusals.h"

namespace biritz {
namespace fundamental {
namespace {

constexpr int kHighestLevel = 12;
constexpr int kProbes = 1000;
/// Levels in a row that fail to cut the estimate by a fifth, after which refinement has stalled.
constexpr int kMostIdleLevels = 2;
/// Levels past the tolerance, for the sake of a plate's moments and shear.
constexpr int kMostExtraLevels = 2;
/// The relative error in u that a relative error of 1 in energy is taken to bring at least.
constexpr double kShareOfEnergyError = 0.02;
/// Rigid motion has no energy. It counts a little, or a solution that is nothing else could not
/// pass.
constexpr double kShareOfRigidMotion = 0.01;
/// A derivative at one point may gain this many times less from a level than the residual does,
/// and its error is taken for at least this share of its change.
constexpr double kLocalLag = 10;
constexpr double kLeastShareOfChange = 0.1;
/// Stands for an error that is out of all proportion, or not known.
constexpr double kHugeError = 1e6;

constexpr const char* kUnmetLoad =
    "the load is too rough to be met. It may be singular, jump or kink along a curve that is no "
    "line or ellipse, or have a peak so narrow that it is better given as a point load";
constexpr const char* kUnmetFeature =
    "the boundary data have a small feature, such as a narrow peak, a patch or a jump, that the "
    "neurons do not resolve in 3-D";
constexpr const char* kStalled =
    "finer levels gain nothing. The tolerance may be near the limit of rounding, the domain very "
    "slender or barely held, or the boundary data may jump";

double relative(double error, double size) {
  if (error == 0) return 0;
  return error / size < kHugeError ? error / size : kHugeError;
}

/// A fit, with its values at the probes.
struct Level {
  LevelFit fit;
  std::vector<double> values;
  double residual = 0;  ///< Relative to the solution's energy norm.
  std::optional<double> boundary_error;
  /// The misfit on small features, relative to the root mean square of u. Beside them the error is
  /// as large as that, however little it adds to a mean.
  double feature_error = 0;
  Comparison comparison;  ///< Only for a plate's moments and shear.

  /// Shows the progress from level to level, even beside a jump that none can meet.
  [[nodiscard]] double mean_error() const {
    return boundary_error.value_or(kHugeError) + relative(fit.load_error, 1);
  }
  [[nodiscard]] double estimate() const { return std::max(mean_error(), feature_error); }
};

class Refinement {
 public:
  Refinement(const Problem& problem, Run& run)
      : run_(run),
        prepared_(std::make_shared<PreparedProblem>(problem)),
        scaled_(prepared_->scaled),
        tolerance_(problem.solver.tolerance.value_or(problem.dimension() < 3 ? 1e-6 : 1e-5)),
        probes_(scaled_.interior_points(kProbes, 0)),
        result_(run.result) {
    check_limits(scaled_);
  }

  void check_size() {
    try {
      make_scheme()->check_size(1);
    } catch (const TooLarge&) {
      refuse_size(scaled_.problem);
    }
  }

  void solve() {
    try {
      const std::string obstacle = refine();
      if (!obstacle.empty()) fall_short(obstacle);
    } catch (const TooLarge&) {
      if (!best_) refuse_size(scaled_.problem);
      stop_early(
          fmt::format("the next level is too large. {}. With solver.max_seconds set, only that and "
                      "the memory limit the size",
                      kCauseOfSize));
    } catch (const Stopped& stopped) {
      stop_early(stopped.cause());
      note_stop(stopped, result_);
    }
    if (best_) {
      result_.solution = solution_of(*best_);
      if (best_->boundary_error) result_.estimated_error = best_->estimate();
      result_.rel = rel_of(*best_);
    }
    note_device(place_, result_);
  }

 private:
  std::unique_ptr<Scheme> make_scheme() {
    return for_poisson(scaled_.dimension() == 1
                           ? make_span_scheme(*prepared_)
                           : make_source_scheme(*prepared_, probes_, tolerance_, place_),
                       *prepared_, tolerance_);
  }

  /// Returns what kept the estimate from the tolerance, if anything.
  std::string refine() {
    const std::unique_ptr<Scheme> scheme = make_scheme();
    std::optional<Level> previous;
    for (int number = 1, idle = 0; number <= kHighestLevel && idle < kMostIdleLevels; ++number) {
      run_.poll(best_ ? 0 : -INFINITY);
      Level level = measure(scheme->fit_level(number), previous);
      if (!std::isfinite(norm_of(level.values))) return "the data or the solution are not finite";
      record(number, level);

      idle = number <= 2 || level.mean_error() < 0.8 * best_->mean_error() ? 0 : idle + 1;
      const bool is_met = level.boundary_error && level.estimate() <= tolerance_;
      if (is_met || number <= 2 || level.mean_error() <= best_->mean_error()) best_ = level;
      if (is_met) {
        settle_forces(*scheme, number);
        return "";
      }
      // The load is fitted once in 2-D and 3-D, so no level can mend it.
      if (scaled_.dimension() > 1 && level.boundary_error && level.fit.load_error > tolerance_ &&
          *level.boundary_error < level.fit.load_error / 10) {
        break;
      }
      previous = std::move(level);
    }
    if (misses_a_feature()) return kUnmetFeature;
    return best_->fit.load_error > best_->estimate() / 2 ? kUnmetLoad : kStalled;
  }

  /// Goes on past the level that met the tolerance, if a plate's shear would have to be withheld.
  /// Whatever ends that early, the answer so far stands.
  void settle_forces(Scheme& scheme, int met) {
    if (best_->comparison.expansion.empty() || !best_->fit.with_coarser_load.empty()) return;
    std::vector<Position> points = prepared_->outline().edge_points();
    // On a foundation the edges may lie at rest, and only the inside shows what is large.
    points.insert(points.end(), probes_.begin(), probes_.begin() + kProbes / 10);
    double roughness = roughness_of(*best_, points);
    if (roughness > 1) {
      drop_beside_singularities(points);
      roughness = roughness_of(*best_, points);
    }
    try {
      for (int number = met + 1; number <= met + kMostExtraLevels && roughness > 1; ++number) {
        run_.poll();
        Level level = measure(scheme.fit_level(number), best_);
        const double before = std::exchange(roughness, roughness_of(level, points));
        if (roughness >= before || level.estimate() > tolerance_) return;
        record(number, level);
        best_ = std::move(level);
      }
    } catch (const TooLarge&) {
      return;
    } catch (const Stopped& stopped) {
      if (stopped.is_interrupted) throw;
    }
  }

  /// No extreme of the shear is sought there, so they are not worth a level.
  void drop_beside_singularities(std::vector<Position>& points) const {
    const double distance = design_distance(scaled_.problem) / scaled_.frame.length;
    const std::vector<Singularity> singularities = *find_singularities(*solution_of(*best_));
    for (const Singularity& place : singularities) {
      const Vec2 at = in_plane(scaled_.frame.to_scaled(place.at));
      std::erase_if(points,
                    [&](const Position& point) { return norm(in_plane(point) - at) < distance; });
    }
  }

  /// The greatest error in the derivatives at these points, as a multiple of what is allowed.
  [[nodiscard]] double roughness_of(const Level& level, std::span<const Position> points) const {
    const auto [jets, errors] = solution_of(level)->with_errors(points, points.size());
    double usual = 0;
    for (const Jet& jet : jets) usual += norm_of(jet) / static_cast<double>(jets.size());
    double greatest = 0;
    for (std::size_t i = 0; i < jets.size(); ++i) {
      greatest =
          std::max(greatest, relative(norm_of(errors[i]), std::max(usual, norm_of(jets[i]))));
    }
    return greatest / kAllowedForceError;
  }

  [[nodiscard]] bool misses_a_feature() const {
    return best_ && best_->feature_error > std::max(tolerance_, best_->estimate() / 2);
  }

  [[nodiscard]] Level measure(LevelFit fit, const std::optional<Level>& previous) const {
    Level level{std::move(fit)};
    const int order = scaled_.equation.power;
    const std::size_t entries = jet_layout(scaled_.dimension(), order).size();
    const std::size_t lower = jet_layout(scaled_.dimension(), order - 1).size();
    std::vector<double> derivatives;
    for (const Jet& jet : evaluate(level.fit.expansion, probes_, order)) {
      level.values.push_back(jet[0]);
      for (std::size_t i = 0; i < entries; ++i)
        derivatives.push_back(i < lower ? kShareOfRigidMotion * jet[i] : jet[i]);
    }
    const double energy = norm_of(derivatives) * std::sqrt(scaled_.volume() / kProbes);
    level.residual = relative(level.fit.residual, energy);
    level.feature_error =
        relative(level.fit.feature_misfit, norm_of(level.values) / std::sqrt(kProbes));
    if (!previous) return level;
    // The change is about the error of the level before. It bounds this level's error only if that
    // has at least halved, so it is scaled up where the residual shows slower progress.
    const double change =
        relative(distance_between(level.values, previous->values), norm_of(level.values));
    const double ratio = std::clamp(relative(level.residual, previous->residual), 0.5, 0.8);
    // Two levels can agree and both miss a condition, which the residual then shows.
    level.boundary_error =
        std::max(change * ratio / (1 - ratio), kShareOfEnergyError * level.residual);
    if (scaled_.problem.is_plate() && scaled_.dimension() == 2) {
      level.comparison = compare(level, *previous);
    }
    return level;
  }

  static Comparison compare(const Level& level, const Level& previous) {
    const LevelFit& coarser = previous.fit;
    if (!coarser.with_coarser_load.empty()) return {coarser.with_coarser_load, 1};
    const double ratio = std::min(relative(level.residual, previous.residual), 0.8);
    return {coarser.expansion,
            std::clamp(kLocalLag * ratio / (1 - ratio), kLeastShareOfChange, 4.0)};
  }

  void record(int number, const Level& level) {
    run_.record({number, run_.seconds(), level.residual, rel_of(level)});
    result_.steps = run_.progress.step = number;
  }

  [[nodiscard]] std::shared_ptr<const FittedSolution> solution_of(const Level& level) const {
    return std::make_shared<FittedSolution>(prepared_, level.fit.expansion, level.comparison,
                                            level.fit.reactions);
  }

  /// The only use of `exact`.
  [[nodiscard]] std::optional<double> rel_of(const Level& level) const {
    if (!scaled_.problem.exact) return std::nullopt;
    const std::vector<double> exact = values_of(scaled_.in_scaled(*scaled_.problem.exact), probes_);
    return squared_relative_error(level.values, exact);
  }

  void stop_early(const std::string& limit) {
    fall_short(misses_a_feature() ? fmt::format("{}, and {}", kUnmetFeature, limit) : limit);
  }

  void fall_short(const std::string& obstacle) {
    result_.outcome = best_ ? Outcome::not_converged : Outcome::diverged;
    const bool is_known = best_ && best_->boundary_error;
    result_.reason =
        shortfall(is_known ? std::optional(best_->estimate()) : std::nullopt, tolerance_, obstacle);
  }

  Run& run_;
  FitPlace place_{run_.options().device, run_.options().on_note};
  std::shared_ptr<const PreparedProblem> prepared_;
  const NormalizedProblem& scaled_;
  double tolerance_;
  std::vector<Position> probes_;
  Result& result_;
  std::optional<Level> best_;
};

std::string why_not_least_squares(const Problem& problem) {
  if (!problem.is_built_in()) return "solves only the built-in equations";
  if (problem.equation.order > 2) {
    return fmt::format("solves equations up to order 2, and this one has order {}",
                       problem.equation.order);
  }
  if (problem.dimension() <= kLeastSquaresDimensions) return "";
  return fmt::format("works in up to 3 dimensions, and the domain has {}", problem.dimension());
}

void check_least_squares(const Problem& problem, const SolveOptions& /*options*/) {
  const ThreadScope scope(1);
  Run run({});
  Refinement(problem.analysis ? static_problem_of(problem) : problem, run).check_size();
}

void run_least_squares(const Problem& problem, Run& run) {
  if (!run.go_on_alone()) return;
  run.result.ranks = 1;
  run.result.threads = run.threads();
  const ThreadScope scope(run.threads());
  if (problem.analysis) return find_modes(problem, run);
  Refinement(problem, run).solve();
}

}  // namespace

std::shared_ptr<const Solution> solve_again(const Problem& problem) {
  Run run({.threads = 1}, problem.solver.max_seconds);
  try {
    run_least_squares(problem, run);
  } catch (const InputError&) {
    return nullptr;  // It is too large for this machine.
  }
  return run.result.estimated_error ? run.result.solution : nullptr;
}

}  // namespace fundamental

Method least_squares() {
  return {.name = "least_squares",
          .wording = {.step = "level",
                      .step_in_full = "level of refinement",
                      .loss = "relative residual"},
          .why_not = fundamental::why_not_least_squares,
          .check = fundamental::check_least_squares,
          .run = fundamental::run_least_squares,
          .solution_kind = kLeastSquaresKind,
          .restore = [](const Problem& problem,
                        const Archive& archive) -> std::shared_ptr<const Solution> {
            if (problem.analysis) return std::make_shared<ModalSolution>(problem, archive);
            return std::make_shared<fundamental::FittedSolution>(problem, archive);
          }};
}

}  // namespace biritz
