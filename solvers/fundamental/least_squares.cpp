#include "solvers/fundamental/least_squares.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/linalg/matrix.h"
#include "solvers/formula/spelling.h"
#include "solvers/fundamental/analyses/modal_solution.h"
#include "solvers/fundamental/analyses/mode_search.h"
#include "solvers/fundamental/cases/case_solutions.h"
#include "solvers/fundamental/cases/joint_evaluation.h"
#include "solvers/fundamental/fit/refinement.h"
#include "solvers/fundamental/fit/scheme.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/loads/scan.h"
#include "solvers/fundamental/poisson/poisson.h"
#include "solvers/fundamental/results/cuts.h"
#include "solvers/fundamental/results/extremes.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/problem/audit/line_loads.h"

namespace biritz {
namespace fundamental {
namespace {

constexpr int kProbes = 1000;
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
constexpr const char* kCancelling =
    "its cases nearly cancel, and their errors are large beside what is left";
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
  [[nodiscard]] std::optional<double> known_error() const {
    return boundary_error ? std::optional(estimate()) : std::nullopt;
  }
};

/// The levels under one set of loads: the problem's own, or those of a case or a combination.
struct Loading {
  std::shared_ptr<const PreparedProblem> prepared;
  std::optional<Level> best;
  std::optional<Level> previous;
  Patience patience;
  bool wants_more = true;

  [[nodiscard]] std::shared_ptr<const FittedSolution> solution_of(const Level& level) const {
    return std::make_shared<FittedSolution>(prepared, level.fit.expansion, level.comparison,
                                            level.fit.reactions);
  }
};

/// No extreme of the shear is sought there, so they are not worth a level.
void drop_beside_singularities(const FittedSolution& solution, std::vector<Position>& points) {
  const double distance = design_distance(solution.prepared().problem) / solution.frame().length;
  const std::vector<Singularity> singularities = *find_singularities(solution);
  for (const Singularity& place : singularities) {
    const Vec2 at = in_plane(solution.frame().to_scaled(place.at));
    std::erase_if(points,
                  [&](const Position& point) { return norm(in_plane(point) - at) < distance; });
  }
}

/// The greatest error in the derivatives, as a multiple of what is allowed.
double roughness_of(const FittedSolution::Estimated& found) {
  const auto& [jets, errors] = found;
  double usual = 0;
  for (const Jet& jet : jets) usual += norm_of(jet) / static_cast<double>(jets.size());
  double greatest = 0;
  for (std::size_t i = 0; i < jets.size(); ++i)
    greatest = std::max(greatest, relative(norm_of(errors[i]), std::max(usual, norm_of(jets[i]))));
  return greatest / kAllowedForceError;
}

/// Finds the deflection under loads.
class StaticRefinement final : public Refinement {
 public:
  StaticRefinement(const Problem& problem, Run& run)
      : Refinement(run, problem.solver.tolerance.value_or(problem.dimension() < 3 ? 1e-6 : 1e-5)),
        prepared_(std::make_shared<PreparedProblem>(problem)),
        scaled_(prepared_->scaled),
        probes_(scaled_.interior_points(kProbes, 0)) {
    check_limits(scaled_);
    check_cuts(scaled_);
    for (const auto& each : prepared_->cases) {
      check_loads_have_area(each->problem);
      loadings_.push_back({each});
    }
    if (loadings_.empty()) loadings_.push_back({prepared_});
  }

 private:
  Scheme& scheme() {
    if (!scheme_) {
      scheme_ = for_poisson(scaled_.dimension() == 1
                                ? make_span_scheme(*prepared_)
                                : make_source_scheme(*prepared_, probes_, tolerance_, place_),
                            *prepared_, tolerance_);
    }
    return *scheme_;
  }

  void size_first_level() override { scheme().check_size(1); }

  bool solve_level(int number) override {
    std::vector<Level> levels = measure_all(number, &Loading::previous);
    is_finite_ = std::ranges::all_of(
        levels, [](const Level& level) { return std::isfinite(norm_of(level.values)); });
    if (!is_finite_) return false;
    record_levels(number, levels);
    for (std::size_t i = 0; i < levels.size(); ++i)
      take(number, std::move(levels[i]), loadings_[i]);
    run_.result.rel = rel_of(*loadings_[0].best);
    if (std::ranges::any_of(loadings_, &Loading::wants_more)) return true;
    settle_forces(number);
    return false;
  }

  [[nodiscard]] bool is_met(const Level& level) const {
    return level.boundary_error && level.estimate() <= tolerance_;
  }

  void take(int number, Level level, Loading& loading) const {
    const double before = number <= 2 ? INFINITY : loading.best->mean_error();
    loading.patience.note(level.mean_error() < 0.8 * before);
    if (is_met(level) || (level.mean_error() <= before && (number <= 2 || !is_met(*loading.best))))
      loading.best = level;
    // The load is fitted once in 2-D and 3-D, so no level can mend it.
    const bool is_hopeless = scaled_.dimension() > 1 && level.boundary_error &&
                             level.fit.load_error > tolerance_ &&
                             *level.boundary_error < level.fit.load_error / 10;
    loading.wants_more = !is_met(*loading.best) && !is_hopeless && !loading.patience.is_spent();
    loading.previous = std::move(level);
  }

  /// Goes on past the level that met the tolerance, if a plate's shear would have to be withheld.
  /// Whatever ends that early, the answer so far stands.
  void settle_forces(int met) {
    std::vector<std::vector<Position>> points(loadings_.size());
    std::vector<Level> levels;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Level& best = levels.emplace_back(*loadings_[i].best);
      if (!is_met(best) || best.comparison.expansion.empty() || !best.fit.with_coarser_load.empty())
        continue;
      points[i] = loadings_[i].prepared->outline().edge_points();
      // On a foundation the edges may lie at rest, and only the inside shows what is large.
      points[i].insert(points[i].end(), probes_.begin(), probes_.begin() + kProbes / 10);
    }
    std::vector<double> roughness = roughness_at(levels, points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (roughness[i] > 1)
        drop_beside_singularities(*loadings_[i].solution_of(levels[i]), points[i]);
    }
    if (std::ranges::max(roughness) > 1) roughness = roughness_at(levels, points);
    try {
      for (int number = met + 1;
           number <= met + kMostExtraLevels && std::ranges::max(roughness) > 1; ++number) {
        run_.poll();
        levels = measure_all(number, &Loading::best);
        if (!take_smoother(levels, roughness_at(levels, points), roughness)) return;
        record_levels(number, levels);
        run_.result.rel = rel_of(*loadings_[0].best);
      }
    } catch (const TooLarge&) {
      return;
    } catch (const Stopped& stopped) {
      if (stopped.is_interrupted) throw;
    }
  }

  /// Returns whether one that was too rough has gained.
  bool take_smoother(const std::vector<Level>& levels, std::span<const double> roughness,
                     std::span<double> of_best) {
    bool has_gained = false;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (roughness[i] >= of_best[i] || !is_met(levels[i])) continue;
      has_gained = has_gained || of_best[i] > 1;
      of_best[i] = roughness[i];
      loadings_[i].best = levels[i];
    }
    return has_gained;
  }

  [[nodiscard]] std::vector<double> roughness_at(
      const std::vector<Level>& levels, const std::vector<std::vector<Position>>& points) const {
    std::vector<std::shared_ptr<const FittedSolution>> solutions;
    std::vector<FittedSolution::Request> requests;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      solutions.push_back(loadings_[i].solution_of(levels[i]));
      requests.push_back({solutions.back().get(), points[i], points[i].size()});
    }
    std::vector<double> roughness(levels.size());
    std::ranges::transform(FittedSolution::with_errors(requests), roughness.begin(), roughness_of);
    return roughness;
  }

  /// Fits a level, and compares it with an `earlier` one.
  std::vector<Level> measure_all(int number, std::optional<Level> Loading::* earlier) {
    std::vector<LevelFit> fits = scheme().fit_level(number);
    std::vector<JetRequest> requests;
    requests.reserve(fits.size());
    for (const LevelFit& fit : fits) requests.push_back({fit.expansion, probes_});
    const std::vector<std::vector<Jet>> jets = evaluate_jointly(requests, scaled_.equation.power);
    std::vector<Level> levels;
    levels.reserve(fits.size());
    for (std::size_t i = 0; i < fits.size(); ++i)
      levels.push_back(measure(std::move(fits[i]), jets[i], loadings_[i].*earlier));
    return levels;
  }

  [[nodiscard]] Level measure(LevelFit fit, std::span<const Jet> at_probes,
                              const std::optional<Level>& previous) const {
    Level level{std::move(fit)};
    const int order = scaled_.equation.power;
    const std::size_t entries = jet_layout(scaled_.dimension(), order).size();
    const std::size_t lower = jet_layout(scaled_.dimension(), order - 1).size();
    std::vector<double> derivatives;
    for (const Jet& jet : at_probes) {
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

  void record_levels(int number, const std::vector<Level>& levels) {
    record(number, std::ranges::max_element(levels, {}, &Level::residual)->residual,
           rel_of(levels[0]));
  }

  /// The only use of `exact`.
  [[nodiscard]] std::optional<double> rel_of(const Level& level) const {
    if (!scaled_.problem.exact) return std::nullopt;
    const std::vector<double> exact = values_of(scaled_.in_scaled(*scaled_.problem.exact), probes_);
    return squared_relative_error(level.values, exact);
  }

  [[nodiscard]] bool has_answer() const override { return loadings_[0].best.has_value(); }

  [[nodiscard]] std::shared_ptr<const Solution> answer() const override {
    if (prepared_->cases.empty()) return loadings_[0].solution_of(*loadings_[0].best);
    std::vector<SolvedCase> cases;
    cases.reserve(loadings_.size());
    for (const Loading& loading : loadings_) {
      cases.push_back({&loading.prepared->problem, loading.solution_of(*loading.best),
                       loading.best->known_error(), is_met(*loading.best)});
    }
    return std::make_shared<CaseSolutions>(std::move(cases));
  }

  [[nodiscard]] const Loading& worst() const {
    return *std::ranges::max_element(loadings_, {},
                                     [](const Loading& each) { return each.best->estimate(); });
  }

  [[nodiscard]] std::optional<double> estimate() const override {
    return worst().best->known_error();
  }

  [[nodiscard]] std::string obstacle(const std::string& limit) const override {
    if (!is_finite_) return "the data or the solution are not finite";
    if (!has_answer()) return limit;
    const Level& best = *worst().best;
    if (best.feature_error > std::max(tolerance_, best.estimate() / 2))
      return limit.empty() ? kUnmetFeature : fmt::format("{}, and {}", kUnmetFeature, limit);
    if (!limit.empty()) return limit;
    const char* cause = best.fit.load_error > best.estimate() / 2 ? kUnmetLoad : kStalled;
    const std::vector<LoadCase>& cases = scaled_.problem.equation.plate.cases;
    if (cases.empty()) return cause;
    const LoadCase& loads = cases[&worst() - loadings_.data()];
    const auto has_converged = [&](const auto& part) {
      return is_met(*loadings_[part.first].best);
    };
    const bool cancels =
        loads.is_combination() && std::ranges::all_of(loads.factors, has_converged);
    return fmt::format("under {}, {}", in_quotes(loads.name), cancels ? kCancelling : cause);
  }

  [[nodiscard]] std::string cause_of_size() const override {
    return fmt::format("{}. With solver.max_seconds set, only that and the memory limit the size",
                       kCauseOfSize);
  }

  void refuse_first_level() const override { refuse_size(scaled_.problem); }

  std::shared_ptr<const PreparedProblem> prepared_;
  const NormalizedProblem& scaled_;
  std::vector<Position> probes_;
  std::unique_ptr<Scheme> scheme_;
  std::vector<Loading> loadings_;
  bool is_finite_ = true;
};

std::unique_ptr<Refinement> refinement_of(const Problem& problem, Run& run) {
  if (problem.analysis) return mode_search(problem, run);
  return std::make_unique<StaticRefinement>(problem, run);
}

std::string why_not_least_squares(const Problem& problem) {
  if (!problem.is_built_in()) return "solves only the built-in equations";
  if (problem.has_plate_law()) return "cannot take " + problem.equation.plate.law->distinction;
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
  refinement_of(problem, run)->check_size();
}

void run_least_squares(const Problem& problem, Run& run) {
  if (!run.go_on_alone()) return;
  run.result.ranks = 1;
  run.result.threads = run.threads();
  const ThreadScope scope(run.threads());
  refinement_of(problem, run)->solve();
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
            if (problem.has_cases()) return std::make_shared<CaseSolutions>(problem, archive);
            return std::make_shared<fundamental::FittedSolution>(problem, archive);
          }};
}

}  // namespace biritz
