#include "solvers/neural/energy/training_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/machine/stopwatch.h"
#include "solvers/neural/energy/checkpoint.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/run_log.h"
#include "solvers/neural/test_set.h"

namespace biritz {
namespace {

class TrainingRun {
 public:
  TrainingRun(const Problem& problem, Method method, const SolveOptions& options)
      : problem_(problem),
        log_(options),
        setup_(problem, method, log_.options()),
        trainer_(setup_.make_trainer()),
        tests_(problem),
        result_{.method = std::string(name_of(method))} {
    if (options.resume_from == nullptr) return;
    trainer_.restore(read_training_state(*options.resume_from));
    mean_parameters_ = read_mean_parameters(*options.resume_from);
    const std::string& earlier = setup_.training.preferred_design;
    if (options.on_note && !earlier.empty() && earlier != trainer_.design()) {
      options.on_note(fmt::format("the checkpoint's design was {}, and the run goes on with {}",
                                  earlier, trainer_.path()));
    }
  }

  Result run() {
    first_step_ = trainer_.step();
    log_.start();
    save_checkpoint();
    try {
      for (const std::int64_t stop : setup_.recipe.averaged_steps) {
        if (result_.outcome != Outcome::converged) break;
        trainer_.train(stop, setup_.recipe.test_every,
                       [this](double loss) { return observe(loss); });
      }
      save_checkpoint();
      result_.solution = solution();
      result_.rel = tests_.rel(*result_.solution, log_.options().threads);
    } catch (const Divergence& divergence) {
      result_.outcome = Outcome::diverged;
      result_.reason = fmt::format("{}. {}", divergence.what(), likely_cause());
    }
    result_.device = trainer_.device();
    result_.path = trainer_.path();
    result_.design = trainer_.design();
    result_.steps = trainer_.step();
    log_.complete(result_);
    return result_;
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

  void save_checkpoint() {
    log_.save_checkpoint(archive_adam_state(trainer_.state(), mean_parameters_, trainer_.design()));
  }

  /// Returns whether to go on.
  bool observe(double loss) {
    const std::int64_t step = trainer_.step();
    const std::int64_t total = setup_.recipe.steps;
    const double elapsed = log_.tick();
    average_if_due();
    if (step % setup_.recipe.test_every == 0 || step == total) {
      log_.record(test(loss));
    } else if (log_.options().on_progress && log_.seconds() >= next_glance_seconds_) {
      test(loss);
    }
    if (log_.is_checkpoint_due()) save_checkpoint();

    const bool wanted = report(elapsed);
    if (step == total) return true;
    if (!wanted) return stop(Outcome::interrupted, "interrupted");
    if (elapsed >= problem_.solver.max_seconds.value_or(INFINITY)) {
      return stop(Outcome::not_converged, "solver.max_seconds ran out");
    }
    return true;
  }

  /// The recipe's tests can lie an hour apart, so the display gets others between them. Those stay
  /// out of the history, and take at most a 200th of the time.
  HistoryRow test(double loss) {
    const Stopwatch watch;
    last_test_ = {trainer_.step(), log_.seconds(), loss,
                  tests_.rel(*solution(), log_.options().threads)};
    next_glance_seconds_ = log_.seconds() + std::max(1.0, 200 * watch.seconds());
    return *last_test_;
  }

  [[nodiscard]] bool report(double elapsed) const {
    Progress progress{
        .step = trainer_.step(), .total_steps = setup_.recipe.steps, .last_test = last_test_};
    // The first step alone is a poor guide: it warms the caches and wakes the threads.
    if (const std::int64_t done = progress.step - first_step_; done > 1) {
      progress.seconds_left = elapsed * static_cast<double>(progress.total_steps - progress.step) /
                              static_cast<double>(done);
    }
    return log_.report(progress);
  }

  bool stop(Outcome outcome, const char* cause) {
    result_.outcome = outcome;
    result_.reason =
        fmt::format("{} at step {} of {}", cause, trainer_.step(), setup_.recipe.steps);
    return false;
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

  const Problem& problem_;
  RunLog log_;
  RitzSetup setup_;
  Trainer trainer_;
  TestSet tests_;
  Result result_;
  std::int64_t first_step_ = 0;
  std::vector<double> mean_parameters_;
  std::optional<HistoryRow> last_test_;
  double next_glance_seconds_ = 0;
};

}  // namespace

Result train_ritz(const Problem& problem, Method method, const SolveOptions& options) {
  return TrainingRun(problem, method, options).run();
}

}  // namespace biritz
