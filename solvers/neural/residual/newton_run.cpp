#include "solvers/neural/residual/newton_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/machine/stopwatch.h"
#include "solvers/estimate/verdict.h"
#include "solvers/estimate/walks/chain_error.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/residual/run_state.h"
#include "solvers/neural/residual/starting_weights.h"
#include "solvers/neural/residual/strong_residuals.h"
#include "solvers/neural/test_set.h"
#include "solvers/problem/reading/json_field.h"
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

void check_size(const Problem& problem, NetworkMethod method, const AttemptPlanner& planner,
                Device device) {
  const Attempt attempt = planner.first();
  const std::vector<Network> chain = planner.networks(attempt);
  const Loss loss = strong_residuals(chain, scale_problem(problem, raw_scaling(problem)), attempt);
  require_memory(problem, problem.solver.widths.of(method.name) ? "widths" : "interior_points",
                 GaussNewton::host_bytes(loss, chain, device));
  check_for_networks(problem);
}

class NewtonRun {
 public:
  /// The problem has a tolerance.
  NewtonRun(const Problem& problem, const AttemptPlanner& planner, Run& run)
      : problem_(problem),
        run_(run),
        scaling_(scaling_for(problem)),
        scaled_(scale_problem(problem, scaling_)),
        planner_(planner),
        tests_(problem),
        tolerance_(*problem.solver.tolerance) {
    const Archive* checkpoint = run.options().resume_from;
    if (checkpoint == nullptr) {
      state_.error_per_root_loss =
          kUsualErrorPerRootLoss * scaling_.size / std::hypot(scaling_.size, scaling_.offset);
      begin(planner_.first());
      return;
    }
    state_ = read_newton_state(*checkpoint);
    resume();
    first_step_ = step();
  }

  void train() {
    Result& result = run_.result;
    run_.restart_clock();
    run_.save_checkpoints_of([this] { return archive_newton_state(state_); });
    try {
      take_steps();
    } catch (const Divergence& divergence) {
      result.outcome = Outcome::diverged;
      result.reason = fmt::format(
          "{}. The source or the boundary data are probably not finite at one of that step's "
          "points",
          divergence.what());
    }
    result.device = optimizer_->device();
    result.path = optimizer_->path();
    result.steps = step();
    if (result.outcome == Outcome::diverged) return;
    run_.end_checkpoints();
    finish();
  }

 private:
  [[nodiscard]] std::int64_t step() const { return state_.optimizer.step; }
  [[nodiscard]] std::int64_t last_test() const {
    return run_.result.history.empty() ? 0 : run_.result.history.back().step;
  }
  [[nodiscard]] Weights weights() const {
    return weights_of(state_.attempt, state_.optimizer.parameters);
  }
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

  void make_optimizer(const Weights& start) {
    const SolveOptions& options = run_.options();
    GaussNewtonOptions own{problem_.solver.seed, options.device, options.threads, options.ranks,
                           options.eager};
    own.on_note = options.on_note;
    own.least_remainder = state_.attempt.least_remainder;
    const PollScope undisturbed(nullptr);
    optimizer_.reset();  // Frees the old matrices first.
    optimizer_ = std::make_unique<GaussNewton>(
        strong_residuals(start.networks, scaled_, state_.attempt), start, own);
  }

  void set_damping(double damping) {
    std::ranges::fill(state_.optimizer.dampings, damping);
    optimizer_->restore(state_.optimizer);
  }

  void begin(Attempt attempt) {
    const Weights start =
        starting_weights(planner_.networks(attempt), attempt, problem_.solver.seed,
                         optimizer_ ? optimizer_->weights() : Weights{});
    state_.attempt = std::move(attempt);
    state_.losses.clear();
    make_optimizer(start);
    state_.optimizer.parameters = start.parameters;
    if (state_.attempt.start != Attempt::Start::continued) {
      state_.optimizer.dampings = optimizer_->state().dampings;
    }
    optimizer_->restore(state_.optimizer);
  }

  /// The output layer starts at 0, so the first step is a linear fit of that layer alone. It may be
  /// all that is needed, so it is made in full, and the next is careful. A trial that loses leaves
  /// no trace.
  void hold_trial(const AttemptPlanner::Trial& trial) {
    NewtonRunState before = state_;
    begin(trial.attempt);
    for (const double damping : {1e-10, 1e3}) {
      set_damping(damping);
      state_.losses = {optimizer_->advance()};
      state_.optimizer = optimizer_->state();
    }
    if (state_.losses.back() < trial.loss_to_beat) return;
    state_ = std::move(before);
    resume();
  }

  void resume() {
    make_optimizer(weights());
    optimizer_->restore(state_.optimizer);
  }

  void advance() {
    const Stopwatch watch;
    state_.losses.push_back(optimizer_->advance());
    state_.optimizer = optimizer_->state();
    step_seconds_ = watch.seconds();
    if (step() >= last_test() + problem_.solver.test_every.value_or(1 + last_test() / 12)) test();
  }

  void take_step() {
    advance();
    if (const auto trial = planner_.trial(state_.attempt, state_.losses)) hold_trial(*trial);
    std::optional<Attempt> next = planner_.next(state_.attempt, state_.losses);
    if (next || is_estimate_due()) estimate_error();
    is_content_ = next && is_within(tolerance_);
    if (next && !is_content_) begin(std::move(*next));
  }

  void take_steps() {
    NewtonRunState before_step;
    try {
      while (!is_within(kMargin * tolerance_) && !is_content_) {
        before_step = state_;
        run_.progress.step = step();
        if (state_.best) run_.progress.estimated_error = state_.best->error;
        run_.poll(step() > first_step_ ? step_seconds_ + estimate_seconds_ : -INFINITY);
        if (step() >= problem_.solver.steps.value_or(step() + 1)) return;
        take_step();
      }
    } catch (const Stopped& stopped) {
      // A step includes its estimate and the change of attempt, or a resumed run would differ.
      state_ = std::move(before_step);
      std::erase_if(run_.result.history, [&](const HistoryRow& row) { return row.step > step(); });
      stopped_ = stopped;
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
    const Ranks& ranks = run_.options().ranks;
    // Later attempts have dearer steps, which a sharper estimate may spare.
    const double effort = std::exp2(std::min(state_.attempt.index, 3));
    const double error = ranks.of_first(
        estimate_chain_error(problem_, scaling_, weights(), run_.threads(), effort, ranks).total());
    estimate_seconds_ = watch.seconds();
    state_.last_estimate = step();
    if (!std::isfinite(error) || state_.losses.empty()) return;
    const double loss = state_.losses.back();
    if (loss > 0) state_.error_per_root_loss = error / std::sqrt(loss);
    if (!is_within(error)) state_.best = {state_.attempt, state_.optimizer.parameters, error, loss};
  }

  void test() {
    const NetworkSolution solution(weights(), DataType::fp64, scaling_);
    run_.record(
        {step(), run_.seconds(), state_.losses.back(), tests_.rel(solution, run_.threads())});
  }

  [[nodiscard]] std::string why_it_ended() const {
    if (!stopped_) return "solver.steps ran out";
    return stopped_->is_interrupted || step() > first_step_
               ? stopped_->cause()
               : "solver.max_seconds is too short for one step with these widths and points, and "
                 "ran out";
  }

  void finish() {
    Result& result = run_.result;
    const auto is_interrupted = [&] { return stopped_ && stopped_->is_interrupted; };
    try {
      if (!is_interrupted() && state_.last_estimate < step()) estimate_error();
    } catch (const Stopped& stopped) {
      stopped_ = stopped;
    }
    // Where there was no time for an estimate, the loss must do.
    const bool prefers_best =
        state_.best && (state_.last_estimate == step() || state_.losses.empty() ||
                        is_within(tolerance_) || state_.best->loss < state_.losses.back());
    result.solution = std::make_shared<NetworkSolution>(
        prefers_best ? weights_of(state_.best->attempt, state_.best->parameters) : weights(),
        DataType::fp64, scaling_);
    if (prefers_best) result.estimated_error = state_.best->error;
    if (is_interrupted() || !is_within(tolerance_)) {
      result.outcome = is_interrupted() ? Outcome::interrupted : Outcome::not_converged;
      result.reason = fmt::format("{} at step {}", why_it_ended(), step());
    }
    if (result.outcome == Outcome::not_converged && prefers_best) {
      result.reason += fmt::format(", with an estimated error of {:.2g}, which is over {:g}",
                                   state_.best->error, tolerance_);
    }
    result.rel = tests_.rel(*result.solution, run_.threads());
    if (!state_.losses.empty() && last_test() < step()) test();
  }

  const Problem& problem_;
  Run& run_;
  Scaling scaling_;
  ScaledProblem scaled_;
  const AttemptPlanner& planner_;
  TestSet tests_;
  double tolerance_;
  NewtonRunState state_;
  std::unique_ptr<GaussNewton> optimizer_;
  std::int64_t first_step_ = 0;
  double step_seconds_ = 0;
  double estimate_seconds_ = 0;
  bool is_content_ = false;  ///< Stalled, but within the tolerance.
  std::optional<Stopped> stopped_;
};

bool wants_narrow_numbers(const SolverSettings& settings) {
  return settings.precision == Precision::mixed || settings.precision == Precision::fp32;
}

/// Past this, a step on enough points takes too long.
bool has_large_network(const Problem& problem, NetworkMethod method) {
  constexpr std::size_t kMostParameters = 30000;
  const std::optional<std::vector<int>> widths = problem.solver.widths.of(method.name);
  return widths &&
         Network(problem.dimension(), *widths).shape().parameter_count() > kMostParameters;
}

}  // namespace

Method by_gauss_newton(NetworkMethod method) {
  constexpr const char* kOptimizer = "gauss_newton";
  Method row = row_for(method);
  row.optimizer = kOptimizer;
  row.wording.by = " by Gauss-Newton";
  row.read_settings = [](const JsonField& solver, ValueReader&, const SolverSettings& settings) {
    if (settings.optimizer == kOptimizer && wants_narrow_numbers(settings)) {
      solver.at("precision").fail("gauss_newton works in fp64 alone. Use auto or fp64");
    }
    return std::any();
  };
  row.gives_way = [method, own = row](const Problem& problem, const Archive* checkpoint) {
    return problem.solver.optimizer.empty() &&
           (!own.ignored_settings(problem).empty() || wants_narrow_numbers(problem.solver) ||
            has_large_network(problem, method) ||
            (checkpoint != nullptr && checkpoint->kind() != kNewtonCheckpointKind));
  };
  row.check = [method](const Problem& problem, const SolveOptions& options) {
    check_size(problem, method, AttemptPlanner(problem, method, options.device), options.device);
  };
  row.run = [method](Problem problem, Run& run) {
    SolverSettings& settings = problem.solver;
    settings.tolerance = std::min(
        settings.tolerance.value_or(problem.dimension() <= 3 ? 3e-5 : 1e-3), kLargestError);
    const AttemptPlanner planner(problem, method, run.options().device);
    check_size(problem, method, planner, run.options().device);
    run.max_seconds = settings.max_seconds.value_or(kDefaultSeconds);
    NewtonRun(problem, planner, run).train();
    judge_network(problem, method, run);
  };
  return row;
}

}  // namespace biritz
