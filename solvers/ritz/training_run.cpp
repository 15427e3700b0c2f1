#include "solvers/ritz/training_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "solvers/networks/network_solution.h"
#include "solvers/networks/test_set.h"
#include "solvers/ritz/checkpoint.h"
#include "solvers/ritz/ritz_setup.h"

namespace biritz {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// A resumed run keeps its thread count unless told otherwise, and so its bits. Ranks get their
/// part of the cores instead.
SolveOptions with_earlier_threads(SolveOptions options, const RunRecord& record) {
  if (options.threads == 0 && options.ranks.size() == 1) options.threads = record.threads;
  return options;
}

class TrainingRun {
 public:
  TrainingRun(const Problem& problem, Method method, const SolveOptions& options)
      : problem_(problem),
        options_(options),
        record_(options.resume_from != nullptr ? read_run_record(*options.resume_from)
                                               : RunRecord{}),
        setup_(problem, method, with_earlier_threads(options, record_)),
        trainer_(setup_.make_trainer()),
        tests_(problem),
        result_{.method = std::string(name_of(method)),
                .device = options.device,
                .path = trainer_.path(),
                .threads = setup_.training.threads,
                .ranks = options.ranks.size()} {
    record_.threads = result_.ranks == 1 ? result_.threads : 0;
    if (options.resume_from != nullptr) trainer_.restore(read_training_state(*options.resume_from));
  }

  Result run() {
    first_step_ = trainer_.step();
    earlier_seconds_ = record_.seconds;
    start_ = Clock::now();
    save_checkpoint();
    try {
      for (const std::int64_t stop : setup_.recipe.averaged_steps) {
        if (result_.outcome != Outcome::converged) break;
        trainer_.train(stop, setup_.recipe.test_every,
                       [this](double loss) { return observe(loss); });
      }
      save_checkpoint();
      result_.solution = solution();
      result_.rel = tests_.rel(*result_.solution, result_.threads);
    } catch (const Divergence& divergence) {
      result_.outcome = Outcome::diverged;
      result_.reason = fmt::format("{}. {}", divergence.what(), likely_cause());
    }
    result_.steps = trainer_.step();
    result_.seconds = record_.seconds;
    result_.history = record_.history;
    return result_;
  }

 private:
  [[nodiscard]] std::shared_ptr<const Solution> solution() const {
    const bool wide = setup_.training.precision == Precision::fp64;
    Weights weights = trainer_.weights();
    if (!record_.mean_parameters.empty()) weights.parameters = record_.mean_parameters;
    return std::make_shared<NetworkSolution>(weights, wide ? DataType::fp64 : DataType::fp32,
                                             setup_.scaling);
  }

  void average_if_due() {
    const std::vector<std::int64_t>& steps = setup_.recipe.averaged_steps;
    const auto found = std::ranges::find(steps, trainer_.step());
    if (found == steps.end()) return;
    const std::vector<double> latest = trainer_.weights().parameters;
    std::vector<double>& mean = record_.mean_parameters;
    if (mean.empty()) mean = latest;
    const auto count = static_cast<double>(found - steps.begin() + 1);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += (latest[i] - mean[i]) / count;
  }

  void save_checkpoint() {
    if (options_.on_checkpoint) options_.on_checkpoint(write_checkpoint(trainer_.state(), record_));
    last_checkpoint_ = Clock::now();
  }

  /// Returns whether to go on.
  bool observe(double loss) {
    const std::int64_t step = trainer_.step();
    const std::int64_t total = setup_.recipe.steps;
    const double elapsed = options_.ranks.of_first(seconds_since(start_));
    record_.seconds = earlier_seconds_ + elapsed;
    average_if_due();
    if (step % setup_.recipe.test_every == 0 || step == total) {
      record_.history.push_back(test(loss));
    } else if (options_.on_progress && elapsed >= next_glance_seconds_) {
      test(loss);
    }
    if (seconds_since(last_checkpoint_) >= options_.checkpoint_seconds) save_checkpoint();

    const bool wanted = !options_.ranks.any(!report(elapsed));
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
    const Clock::time_point before = Clock::now();
    last_test_ = {trainer_.step(), record_.seconds, loss, tests_.rel(*solution(), result_.threads)};
    next_glance_seconds_ = seconds_since(start_) + std::max(1.0, 200 * seconds_since(before));
    return *last_test_;
  }

  [[nodiscard]] bool report(double elapsed) const {
    if (!options_.on_progress) return true;
    Progress progress{
        .step = trainer_.step(), .total_steps = setup_.recipe.steps, .seconds = record_.seconds};
    // The first step alone is a poor guide: it warms the caches and wakes the threads.
    if (const std::int64_t done = progress.step - first_step_; done > 1) {
      progress.seconds_left = elapsed * static_cast<double>(progress.total_steps - progress.step) /
                              static_cast<double>(done);
    }
    progress.last_test = last_test_;
    return options_.on_progress(progress);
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
  const SolveOptions& options_;
  RunRecord record_;
  RitzSetup setup_;
  Trainer trainer_;
  TestSet tests_;
  Result result_;
  std::int64_t first_step_ = 0;
  double earlier_seconds_ = 0;
  std::optional<HistoryRow> last_test_;
  double next_glance_seconds_ = 0;
  Clock::time_point start_;
  Clock::time_point last_checkpoint_;
};

}  // namespace

Result train_ritz(const Problem& problem, Method method, const SolveOptions& options) {
  return TrainingRun(problem, method, options).run();
}

}  // namespace biritz
