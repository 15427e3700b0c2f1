#include "solvers/neural/pinn/sweeps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/divergence.h"
#include "engine/machine/stopwatch.h"
#include "solvers/neural/pinn/answer.h"
#include "solvers/neural/pinn/loss/scales.h"
#include "solvers/neural/pinn/run_state.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "solvers/neural/pinn/training/trials.h"

namespace biritz::pinn {
namespace {

/// Of the squared tolerance: the first goal for the loss, and the aim for the squared error.
constexpr double kFirstGoal = 0.3;
constexpr double kMargin = 0.4;
/// A window that stalls is halved if its fields move further than this.
constexpr double kMostActivity = 1.5;
constexpr std::size_t kFewSteps = 30;

double worst_error(const Assessment& assessment) {
  return std::max(assessment.error, assessment.error_of_parameters);
}

double total_loss(const std::vector<Fit>& fits) {
  double sum = 0;
  for (const Fit& fit : fits) sum += fit.loss();
  return sum;
}

/// Every move changes the state only once nothing more can throw, so a run that is stopped resumes
/// with the same bits.
class Sweeps {
 public:
  Sweeps(const Problem& problem, Run& run)
      : problem_(problem),
        run_(run),
        pace_(problem, run),
        whole_(whole_span(problem.pde)),
        given_windows_(settings_of(problem).windows),
        tolerance_(problem.solver.tolerance.value_or(1e-3)),
        state_{.next_length = whole_.length() / given_windows_.value_or(1)} {
    if (const Archive* checkpoint = run.options().resume_from) {
      state_ = read_run_state(problem.pde, *checkpoint);
    }
    pace_.step = state_.step;
  }

  void train() {
    run_.save_checkpoints_of([this] { return archive_run_state(state_); });
    std::optional<Stopped> stopped;
    try {
      while (!is_over() && pace_.has_steps_left()) move();
    } catch (const Stopped& cause) {
      stopped = cause;
    } catch (const Divergence& divergence) {
      divergence_ = divergence.what();
    }
    run_.result.steps = state_.step;
    std::erase_if(run_.result.history,
                  [&](const HistoryRow& row) { return row.step > state_.step; });
    run_.end_checkpoints();
    finish(stopped);
  }

 private:
  [[nodiscard]] const Ranks& ranks() const { return run_.options().ranks; }
  [[nodiscard]] bool covers_all_time() const {
    return !state_.fits.empty() && state_.fits.back().window.span.end == whole_.end;
  }
  [[nodiscard]] bool has_converged() const {
    return state_.best && state_.best->assessment.is_within(tolerance_);
  }
  [[nodiscard]] bool is_stuck() const {
    const Milestone& milestone = state_.milestone;
    return milestone.sweeps_since >= 4 && 2 * state_.judged_step >= 3 * milestone.step;
  }
  [[nodiscard]] bool is_over() const { return has_converged() || is_hopeless_ || is_stuck(); }

  [[nodiscard]] const Fit* fit_before() const {
    return state_.turn > 0 ? &state_.fits[state_.turn - 1] : nullptr;
  }
  [[nodiscard]] Terms terms_of_turn(Span span) const {
    const Fit* before = fit_before();
    return terms_on(
        problem_, span,
        before != nullptr ? std::optional(express(problem_, before->window)) : std::nullopt);
  }

  void move() {
    if (state_.turn == state_.fits.size()) {
      covers_all_time() ? end_sweep() : open_window();
    } else if (state_.fits[state_.turn].is_stalled) {
      const Fit& fit = state_.fits[state_.turn];
      conclude(Trials(problem_, terms_of_turn(fit.window.span), fit.goal, pace_).next_fit(fit));
    } else {
      const Fit& fit = state_.fits[state_.turn];
      if (!rounds_) rounds_.emplace(problem_, terms_of_turn(fit.window.span), fit, pace_);
      conclude(rounds_->after_round(fit));
    }
    state_.step = pace_.step;
  }

  /// How far the fit's fields move in its span, or 0 if that may not be shortened.
  [[nodiscard]] double activity_to_cut(const Fit& fit) const {
    if (!can_march(problem_.pde) || given_windows_ || state_.fits.size() + 2 > kMostWindows ||
        fit.window.span.length() < 1e-12 * whole_.length()) {
      return 0;
    }
    return ranks().of_first(measure_variation(problem_, fit.window).activity);
  }

  /// The first loss to aim for. The errors of the windows add up.
  [[nodiscard]] double first_goal(Span span) const {
    return std::min(kFirstGoal * tolerance_ * tolerance_, 1e-6) * span.length() / whole_.length();
  }

  void open_window() {
    const Fit* before = fit_before();
    Span span{before != nullptr ? before->window.span.end : whole_.start};
    // The windows that remain are equal, so that the last is no sliver.
    const double count = std::ceil((whole_.end - span.start) / state_.next_length - 0.2);
    const bool is_last = count <= 1 || state_.fits.size() + 1 >= kMostWindows;
    span.end = is_last ? whole_.end : span.start + (whole_.end - span.start) / count;

    Fit fit = Trials(problem_, terms_of_turn(span), first_goal(span), pace_).first_fit(before);
    const double activity = fit.loss() > kUnresolvedLoss ? activity_to_cut(fit) : 0;
    if (activity > 2 * kMostActivity && pace_.has_steps_left()) {
      state_.next_length = span.length() / (activity > 6 ? 4 : 2);
      return;
    }
    conclude(std::move(fit));
  }

  /// Stores the fit whose turn it is, and ends the turn if it is over.
  void conclude(Fit fit) {
    const bool is_done = fit.has_reached_goal();
    const bool is_over = is_done || fit.makes_little_headway();
    const double activity = is_over ? activity_to_cut(fit) : 0;
    std::vector<Fit>& fits = state_.fits;
    fits.resize(std::max(fits.size(), state_.turn + 1));
    Fit& stored = fits[state_.turn] = std::move(fit);
    if (!is_over) return;
    rounds_.reset();
    if (!is_done && activity > kMostActivity) return halve_window();
    stored.is_stalled = !is_done;
    const bool was_easy =
        activity < kMostActivity / 3 || (is_done && stored.losses.size() <= kFewSteps);
    if (!given_windows_) state_.next_length = stored.window.span.length() * (was_easy ? 2 : 1);
    ++state_.turn;
  }

  void halve_window() {
    std::vector<Fit>& fits = state_.fits;
    Fit& first = fits[state_.turn];
    Span& span = first.window.span;
    if (first.loss() > kUnresolvedLoss) {
      state_.next_length = span.length() / 2;
      return fits.resize(state_.turn);
    }
    first.losses.clear();
    first.optimizer.clear();
    Fit second = first;
    second.window.layout = without_initial_conditions(problem_.pde, first.window.layout);
    span.end = second.window.span.start = std::midpoint(span.start, span.end);
    fits.insert(fits.begin() + static_cast<std::ptrdiff_t>(state_.turn) + 1, std::move(second));
  }

  /// Assesses the fits, and keeps them if they are the best so far.
  Assessment judge() {
    const Stopwatch watch;
    std::vector<TimeWindow> windows;
    for (const Fit& fit : state_.fits) windows.push_back(express(problem_, fit.window));
    Assessment assessment;
    if (ranks().rank() == 0) {
      assessment = assess(problem_, windows,
                          {.seed = problem_.solver.seed + state_.step,
                           .threads = run_.threads(),
                           .tolerance = tolerance_});
    }
    assessment.window_shares.resize(windows.size());
    ranks().broadcast(std::as_writable_bytes(std::span(assessment.window_shares)));
    for (double* error :
         {&assessment.error, &assessment.error_from_noise, &assessment.error_of_parameters}) {
      *error = ranks().of_first(*error);
    }
    is_hopeless_ = ranks().of_first(assessment.is_final);
    pace_.seconds_to_judge = 1.5 * watch.seconds();
    state_.judged_step = state_.step;
    if (!state_.best || worst_error(assessment) <= worst_error(state_.best->assessment) ||
        is_hopeless_) {
      state_.best = {state_.fits, assessment};
    }
    run_.progress.estimated_error = state_.best->assessment.error;
    return assessment;
  }

  void end_sweep() {
    const Assessment assessment = judge();
    const double error = worst_error(assessment);
    const double loss = total_loss(state_.fits);
    Milestone& milestone = state_.milestone;
    ++milestone.sweeps_since;
    if (milestone.step == 0 || error < milestone.error / 2 || loss < milestone.loss / 10) {
      milestone = {error, loss, state_.step};
    }
    // The share of the squared error that may stay. No training removes that of the noise.
    const double noise = std::pow(assessment.error_from_noise, 2);
    const double kept = kMargin * (tolerance_ * tolerance_ - noise) / (error * error - noise);
    const auto count = static_cast<double>(state_.fits.size());
    for (std::size_t i = 0; i < state_.fits.size(); ++i) {
      Fit& fit = state_.fits[i];
      const double factor = kept / std::max(count * assessment.window_shares[i], 0.01);
      fit.goal = fit.loss() * (factor > 0 ? std::min(factor, 2.0) : 0.01);
      fit.is_stalled = fit.is_stalled && !fit.has_reached_goal();
    }
    state_.turn = 0;
  }

  [[nodiscard]] std::string why_it_ended(const std::optional<Stopped>& stopped) const {
    if (stopped) return stopped->cause();
    if (!divergence_.empty()) return "a residual was not finite";
    if (is_hopeless_) return "the run stopped";
    return is_stuck() ? "the error stopped falling" : "solver.steps ran out";
  }

  void finish(std::optional<Stopped> stopped) {
    try {
      const bool is_interrupted = stopped && stopped->is_interrupted;
      if (!is_interrupted && covers_all_time() && state_.judged_step < state_.step) judge();
    } catch (const Stopped& cause) {
      stopped = cause;
    }
    Result& result = run_.result;
    // Where there was no time for an estimate, the loss must do.
    const bool prefers_best =
        state_.best && (state_.judged_step == state_.step || !covers_all_time() ||
                        total_loss(state_.best->fits) < total_loss(state_.fits));
    if (prefers_best) {
      give_answer(problem_, state_.best->fits, state_.best->assessment, result);
    } else if (!state_.fits.empty()) {
      give_answer(problem_, state_.fits, std::nullopt, result);
    }
    if (has_converged()) return;
    result.outcome = stopped ? stopped->outcome() : Outcome::not_converged;
    if (!result.solution && !divergence_.empty()) result.outcome = Outcome::diverged;
    result.reason = fmt::format("{} at step {}", why_it_ended(stopped), state_.step);
    if (prefers_best) {
      const Assessment& assessment = state_.best->assessment;
      result.reason += fmt::format(", with an estimated error of {:.2g}, which is over {:g}. {}",
                                   worst_error(assessment), tolerance_, assessment.cause);
    } else if (result.solution && !covers_all_time()) {
      result.reason += fmt::format(", and the answer holds only up to t = {:g}",
                                   state_.fits.back().window.span.end);
    }
  }

  const Problem& problem_;
  Run& run_;
  Pace pace_;
  Span whole_;
  std::optional<int> given_windows_;
  double tolerance_;
  RunState state_;
  std::optional<Rounds> rounds_;  ///< Of the fit whose turn it is.
  bool is_hopeless_ = false;
  std::string divergence_;
};

}  // namespace

void train_in_sweeps(const Problem& problem, Run& run) { Sweeps(problem, run).train(); }

}  // namespace biritz::pinn
