#include "solvers/neural/energy/training_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/machine/stopwatch.h"
#include "solvers/estimate/verdict.h"
#include "solvers/neural/energy/adam_settings.h"
#include "solvers/neural/energy/checkpoint.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/test_set.h"

namespace biritz {
namespace {

/// A GPU's kernels are compiled here, and checked, which a run that is short of time must await.
Trainer start_trainer(const RitzSetup& setup) {
  const PollScope undisturbed(nullptr);
  return setup.make_trainer();
}

class TrainingRun {
 public:
  TrainingRun(const Problem& problem, NetworkMethod method, Run& run)
      : run_(run),
        setup_(problem, method, run.options()),
        tests_(problem),
        trainer_(start_trainer(setup_)) {
    const Archive* checkpoint = run.options().resume_from;
    if (checkpoint == nullptr) return;
    trainer_.restore(read_training_state(*checkpoint));
    mean_parameters_ = read_mean_parameters(*checkpoint);
    const std::string& earlier = setup_.training.preferred_design;
    if (!earlier.empty() && earlier != trainer_.design()) {
      run.options().on_note(fmt::format(
          "the checkpoint's design was {}, and the run goes on with {}", earlier, trainer_.path()));
    }
  }

  void train() {
    Result& result = run_.result;
    first_step_ = trainer_.step();
    run_.progress = {.step = first_step_, .total_steps = setup_.recipe.steps};
    run_.restart_clock();
    run_.save_checkpoints_of([this] {
      return archive_adam_state(trainer_.state(), mean_parameters_, trainer_.design(),
                                run_.options().resume_from);
    });
    try {
      for (const std::int64_t stop : setup_.recipe.averaged_steps) {
        trainer_.train(stop, setup_.recipe.test_every, [this](double loss) {
          observe(loss);
          return true;
        });
      }
    } catch (const Stopped& stopped) {
      stopped.cut_short(run_.result,
                        fmt::format("at step {} of {}", trainer_.step(), setup_.recipe.steps));
    } catch (const Divergence& divergence) {
      result.outcome = Outcome::diverged;
      result.reason = fmt::format("{}. {}", divergence.what(), likely_cause());
    }
    result.device = trainer_.device();
    result.path = trainer_.path();
    result.design = trainer_.design();
    result.steps = trainer_.step();
    if (result.outcome == Outcome::diverged) return;
    run_.end_checkpoints();
    result.solution = solution();
    result.rel = tests_.rel(*result.solution, run_.threads());
  }

 private:
  [[nodiscard]] std::shared_ptr<const Solution> solution() const {
    const bool wide = setup_.training.precision == Precision::fp64;
    Weights weights = trainer_.weights();
    if (!mean_parameters_.empty()) weights.parameters = mean_parameters_;
    return std::make_shared<NetworkSolution>(weights, wide ? DataType::fp64 : DataType::fp32,
                                             setup_.scaling);
  }

  void average_if_due() {
    const std::vector<std::int64_t>& steps = setup_.recipe.averaged_steps;
    const auto found = std::ranges::find(steps, trainer_.step());
    if (found == steps.end()) return;
    const std::vector<double> latest = trainer_.weights().parameters;
    std::vector<double>& mean = mean_parameters_;
    if (mean.empty()) mean = latest;
    const auto count = static_cast<double>(found - steps.begin() + 1);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += (latest[i] - mean[i]) / count;
  }

  void observe(double loss) {
    Progress& progress = run_.progress;
    const std::int64_t step = progress.step = trainer_.step();
    average_if_due();
    if (step % setup_.recipe.test_every == 0 || step == progress.total_steps) {
      run_.record(test(loss));
    } else if (run_.options().on_progress && run_.seconds() >= next_glance_seconds_) {
      progress.last_test = test(loss);
    }
    // The first step alone is a poor guide: it warms the caches and wakes the threads.
    if (const std::int64_t done = step - first_step_; done > 1) {
      progress.seconds_left = since_start_.seconds() *
                              static_cast<double>(progress.total_steps - step) /
                              static_cast<double>(done);
    }
    if (step < progress.total_steps) run_.poll();
  }

  /// The recipe's tests can lie an hour apart, so the display gets others between them. Those stay
  /// out of the history, and take at most a 200th of the time.
  HistoryRow test(double loss) {
    const HistoryRow row{trainer_.step(), run_.seconds(), loss,
                         tests_.rel(*solution(), run_.threads())};
    next_glance_seconds_ = row.seconds + std::max(1.0, 200 * (run_.seconds() - row.seconds));
    return row;
  }

  /// The trainer stands just before the step that failed.
  std::string likely_cause() {
    constexpr double kWildWeight = 1e3;
    const std::vector<double> weights = trainer_.weights().parameters;
    if (std::ranges::any_of(weights,
                            [](double weight) { return std::abs(weight) > kWildWeight; })) {
      return "The weights blew up: solver.learning_rate is probably too high";
    }
    if (std::isnan(trainer_.gradient().loss)) {
      return "The source or the boundary data are probably not finite at one of that step's points";
    }
    return "The loss or its gradient overflowed: the data, solver.penalty or solver.learning_rate "
           "are probably too large. Try solver.normalize, or solver.precision fp64";
  }

  Run& run_;
  RitzSetup setup_;
  TestSet tests_;
  Trainer trainer_;
  Stopwatch since_start_;
  std::int64_t first_step_ = 0;
  std::vector<double> mean_parameters_;
  double next_glance_seconds_ = 0;
};

}  // namespace

void train_ritz(const Problem& problem, NetworkMethod method, Run& run) {
  TrainingRun(problem, method, run).train();
}

Method by_adam(NetworkMethod method) {
  Method row = row_for(method);
  row.optimizer = "adam";
  row.settings.insert(row.settings.end(), {"learning_rate", "learning_rate_decay", "warmup",
                                           "averaging", "beta1", "beta2", "epsilon", "sampling",
                                           "penalty", "penalty_factors", "penalty_stages"});
  if (!method.is_coupled)
    row.settings.insert(row.settings.end(), {"value_weight", "laplacian_weight"});
  row.read_settings = [](const JsonField& solver, ValueReader& values, const SolverSettings&) {
    return read_adam_settings(solver, values);
  };
  row.why_not = [method, of_any_network = row.why_not](const Problem& problem) {
    const std::string objection = of_any_network(problem);
    return objection.empty() ? why_no_energy(problem, method) : objection;
  };
  row.check = [method](const Problem& problem, const SolveOptions& options) {
    const RitzSetup checked(problem, method, options);
  };
  row.run = [method](const Problem& problem, Run& run) {
    train_ritz(problem, method, run);
    judge_network(problem, method, run);
  };
  row.compile_ahead = [method](const Problem& problem, const SolveOptions& options) {
    const RitzSetup setup(problem, method, options);
    Trainer::compile_ahead(setup.loss(), setup.solver->networks(), setup.training);
  };
  return row;
}

}  // namespace biritz
