#include "solvers/neural/residual/newton_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include "engine/error.h"
#include "engine/machine/stopwatch.h"
#include "solvers/estimate/verdict.h"
#include "solvers/estimate/walks/chain_error.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/residual/run_state.h"
#include "solvers/neural/residual/starting_weights.h"
#include "solvers/neural/residual/strong_residuals.h"
#include "solvers/neural/run_log.h"
#include "solvers/neural/test_set.h"
#include "solvers/run/memory.h"

namespace biritz {
namespace {

constexpr double kDefaultSeconds = 600;
/// An estimate can be low by a little, so a run that still makes headway aims below the tolerance.
constexpr double kMargin = 0.5;
/// Until an estimate says otherwise.
constexpr double kUsualErrorPerRootLoss = 0.3;

Scaling scaling_for(const Problem& problem) {
  return problem.solver.normalize.value_or(true) ? fitted_scaling(problem) : raw_scaling(problem);
}

/// Thrown out of a long step, once `stop_cause_` is set.
struct AbandonedStep : std::exception {};

class NewtonRun {
 public:
  NewtonRun(const Problem& problem, Method method, const SolveOptions& options)
      : problem_(problem),
        log_(options),
        scaling_(scaling_for(problem)),
        scaled_(scale_problem(problem, scaling_)),
        planner_(problem, method),
        tests_(problem),
        tolerance_(newton_tolerance(problem)),
        result_{.method = std::string(name_of(method))} {
    if (options.resume_from == nullptr) {
      state_.error_per_root_loss =
          kUsualErrorPerRootLoss * scaling_.size / std::hypot(scaling_.size, scaling_.offset);
      begin(planner_.first());
      return;
    }
    state_ = read_newton_state(*options.resume_from);
    make_optimizer(weights_of(state_.attempt, state_.optimizer.parameters));
    optimizer_->restore(state_.optimizer);
    first_step_ = step();
  }

  Result run() {
    log_.start();
    save_checkpoint();
    try {
      take_steps();
      save_checkpoint();
      finish();
    } catch (const Divergence& divergence) {
      result_.outcome = Outcome::diverged;
      result_.reason = fmt::format(
          "{}. The source or the boundary data are probably not finite at one of that step's "
          "points",
          divergence.what());
    }
    result_.device = optimizer_->device();
    result_.path = optimizer_->path();
    result_.steps = step();
    log_.tick();
    log_.complete(result_);
    return result_;
  }

 private:
  [[nodiscard]] std::int64_t step() const { return state_.optimizer.step; }
  [[nodiscard]] int threads() const { return log_.options().threads; }
  [[nodiscard]] bool is_within(double error) const {
    return state_.best && state_.best->error <= error;
  }

  [[nodiscard]] Weights weights_of(const Attempt& attempt, std::vector<double> parameters) const {
    Weights weights{planner_.networks(attempt), std::move(parameters)};
    if (weights.parameters.size() !=
        weights.networks.size() * weights.networks.front().shape().parameter_count()) {
      throw InputError("the checkpoint's parameters do not fit its networks");
    }
    return weights;
  }

  void make_optimizer(const Weights& weights) {
    const SolveOptions& options = log_.options();
    GaussNewtonOptions own{problem_.solver.seed, options.device, options.threads, options.ranks,
                           options.eager};
    own.on_note = options.on_note;
    own.least_remainder = state_.attempt.least_remainder;
    // Ranks would not agree on where to stop.
    if (options.ranks.size() == 1) own.on_block = [this] { check_within_step(); };
    optimizer_.reset();  // Frees the old matrices first.
    optimizer_ = std::make_unique<GaussNewton>(
        strong_residuals(weights.networks, scaled_, state_.attempt), weights, own);
  }

  void set_damping(double damping) {
    std::ranges::fill(state_.optimizer.dampings, damping);
    optimizer_->restore(state_.optimizer);
  }

  void begin(Attempt attempt) {
    const Weights weights =
        starting_weights(planner_.networks(attempt), attempt, problem_.solver.seed,
                         optimizer_ ? optimizer_->weights() : Weights{});
    state_.attempt = std::move(attempt);
    state_.losses.clear();
    make_optimizer(weights);
    state_.optimizer.parameters = weights.parameters;
    if (state_.attempt.start != Attempt::Start::continued) {
      state_.optimizer.dampings = optimizer_->state().dampings;
    }
    optimizer_->restore(state_.optimizer);
  }

  /// Where the output layer starts at 0, the first step is a linear fit of that layer alone. Along
  /// the axes it may be all that is needed, so it is made in full, and the next steps are careful.
  void fit_output_layer() {
    set_damping(1e-10);
    advance();
    set_damping(1e3);
    estimate_error();
  }

  void advance() {
    const Stopwatch watch;
    state_.losses.push_back(optimizer_->advance());
    state_.optimizer = optimizer_->state();
    step_seconds_ = watch.seconds();
    log_.tick();
    const std::int64_t last = last_test_ ? last_test_->step : 0;
    if (step() >= last + problem_.solver.test_every.value_or(1 + last / 12)) test();
  }

  void take_step() {
    if (state_.attempt.start == Attempt::Start::along_axes && state_.losses.empty()) {
      return fit_output_layer();
    }
    advance();
    std::optional<Attempt> next = planner_.next(state_.attempt, state_.losses);
    if (next || is_estimate_due()) estimate_error();
    is_content_ = next && is_within(tolerance_);
    if (next && !is_content_) begin(std::move(*next));
  }

  void take_steps() {
    try {
      while (!is_within(kMargin * tolerance_) && !is_content_ && may_go_on()) take_step();
    } catch (const AbandonedStep&) {
      log_.tick();
    }
  }

  /// An estimate costs as much as many steps, so it waits until the loss promises success. Rare
  /// others correct that promise.
  [[nodiscard]] bool is_estimate_due() const {
    const std::int64_t since = step() - state_.last_estimate;
    const double expected = state_.error_per_root_loss * std::sqrt(state_.losses.back());
    return expected <= kMargin * tolerance_ ? since > step() / 10
                                            : since >= std::max<std::int64_t>(60, step() / 2);
  }

  void estimate_error() {
    const Stopwatch watch;
    const Ranks& ranks = log_.options().ranks;
    // Later attempts have dearer steps, which a sharper estimate may spare.
    const double effort = std::exp2(std::min(state_.attempt.index, 3));
    const double error = ranks.of_first(
        estimate_chain_error(problem_, scaling_, optimizer_->weights(), threads(), effort, ranks)
            .total());
    estimate_seconds_ = watch.seconds();
    state_.last_estimate = step();
    if (!std::isfinite(error) || state_.losses.empty()) return;
    const double loss = state_.losses.back();
    if (loss > 0) state_.error_per_root_loss = error / std::sqrt(loss);
    if (!is_within(error)) state_.best = {state_.attempt, state_.optimizer.parameters, error, loss};
  }

  void test() {
    const NetworkSolution solution(optimizer_->weights(), DataType::fp64, scaling_);
    last_test_ = {step(), log_.seconds(), state_.losses.back(), tests_.rel(solution, threads())};
    log_.record(*last_test_);
  }

  void save_checkpoint() { log_.save_checkpoint(archive_newton_state(state_)); }

  [[nodiscard]] double max_seconds() const {
    return problem_.solver.max_seconds.value_or(kDefaultSeconds);
  }

  /// Returns whether the user wants the run to go on.
  bool report_progress() {
    Progress progress{.step = step(), .last_test = last_test_};
    if (state_.best) progress.estimated_error = state_.best->error;
    if (log_.report(progress)) return true;
    result_.outcome = Outcome::interrupted;
    stop_cause_ = "interrupted";
    return false;
  }

  bool may_go_on() {
    const double elapsed = log_.tick();
    if (log_.is_checkpoint_due()) save_checkpoint();
    if (!report_progress()) return false;
    if (step() >= problem_.solver.steps.value_or(std::numeric_limits<std::int64_t>::max())) {
      stop_cause_ = "solver.steps ran out";
    } else if (step() > first_step_ &&
               elapsed + log_.options().ranks.of_first(step_seconds_ + estimate_seconds_) >=
                   max_seconds()) {
      stop_cause_ = "solver.max_seconds ran out";
    }
    return stop_cause_.empty();
  }

  /// With many points or wide networks, one step can take hours.
  void check_within_step() {
    const double elapsed = log_.tick();
    if (report_progress() && elapsed >= max_seconds()) {
      stop_cause_ = step() > first_step_ ? "solver.max_seconds ran out"
                                         : "solver.max_seconds is too short for one step with "
                                           "these widths and points, and ran out";
    }
    if (!stop_cause_.empty()) throw AbandonedStep();
  }

  void finish() {
    const bool interrupted = result_.outcome == Outcome::interrupted;
    if (!interrupted && state_.last_estimate < step()) estimate_error();
    // An interrupted run has no time for an estimate, so its loss must do.
    const bool prefers_best = state_.best && (!interrupted || state_.losses.empty() ||
                                              state_.best->loss < state_.losses.back());
    result_.solution = std::make_shared<NetworkSolution>(
        prefers_best ? weights_of(state_.best->attempt, state_.best->parameters)
                     : optimizer_->weights(),
        DataType::fp64, scaling_);
    if (prefers_best) result_.estimated_error = state_.best->error;
    result_.rel = tests_.rel(*result_.solution, threads());
    if (!state_.losses.empty() && (!last_test_ || last_test_->step < step())) test();

    if (!interrupted && is_within(tolerance_)) return;
    result_.reason = fmt::format("{} at step {}", stop_cause_, step());
    if (interrupted) return;
    result_.outcome = Outcome::not_converged;
    if (!state_.best) return;
    result_.reason += fmt::format(", with an estimated error of {:.2g}, which is over {:g}",
                                  state_.best->error, tolerance_);
  }

  const Problem& problem_;
  RunLog log_;
  Scaling scaling_;
  ScaledProblem scaled_;
  AttemptPlanner planner_;
  TestSet tests_;
  double tolerance_;
  Result result_;
  NewtonRunState state_;
  std::unique_ptr<GaussNewton> optimizer_;
  std::int64_t first_step_ = 0;
  std::optional<HistoryRow> last_test_;
  double step_seconds_ = 0;
  double estimate_seconds_ = 0;
  bool is_content_ = false;  ///< Stalled, but within the tolerance.
  std::string stop_cause_;
};

}  // namespace

double newton_tolerance(const Problem& problem) {
  return std::min(problem.solver.tolerance.value_or(problem.dimension() <= 3 ? 3e-5 : 1e-3),
                  kLargestError);
}

void check_newton(const Problem& problem, Method method, Device device) {
  if (problem.is_plate()) {
    throw InputError(fmt::format(
        "{}: solver.optimizer: gauss_newton cannot impose the edge conditions of a plate. Leave it "
        "out, and least_squares solves it",
        problem.file_name));
  }
  const AttemptPlanner planner(problem, method);
  const Attempt attempt = planner.first();
  const std::vector<Network> chain = planner.networks(attempt);
  const Loss loss = strong_residuals(chain, scale_problem(problem, raw_scaling(problem)), attempt);
  require_memory(problem, problem.solver.widths.of(method) ? "widths" : "interior_points",
                 GaussNewton::host_bytes(loss, chain, device));
  TestSet::check_size(problem);
}

Result train_newton(const Problem& problem, Method method, const SolveOptions& options) {
  check_newton(problem, method, options.device);
  return NewtonRun(problem, method, options).run();
}

}  // namespace biritz
