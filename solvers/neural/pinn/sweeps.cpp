#include "solvers/neural/pinn/sweeps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/divergence.h"
#include "engine/machine/stopwatch.h"
#include "solvers/neural/pinn/answer.h"
#include "solvers/neural/pinn/run_state.h"
#include "solvers/neural/pinn/training/marching.h"
#include "solvers/neural/pinn/training/trials.h"

namespace biritz::pinn {
namespace {

/// Of the squared tolerance: the first goal for the loss, and the aim for the squared error.
constexpr double kFirstGoal = 0.3;
constexpr double kMargin = 0.4;
/// Of the loss in one sweep. An error far over the tolerance falls faster than the loss foretells.
constexpr double kSteepestFall = 1e-3;
constexpr std::size_t kStepsBetweenEstimates = 50;
/// An error within this factor of what the noise of the data leaves is as low as it will get.
constexpr double kRoomForNoise = 2;
constexpr double kLoosestTolerance = 0.1;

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
        marching_(problem, run.options().ranks),
        state_{.next_length = marching_.first_length()} {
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
    } catch (const Divergence&) {
      has_diverged_ = true;
    }
    run_.result.steps = state_.step;
    std::erase_if(run_.result.history,
                  [&](const HistoryRow& row) { return row.step > state_.step; });
    run_.end_checkpoints();
    finish(stopped);
  }

 private:
  [[nodiscard]] const Ranks& ranks() const { return run_.options().ranks; }
  [[nodiscard]] bool covers_all_time() const { return time_reached() == whole_.end; }
  /// Unless the file gives one, it makes room for what the noise of the data leaves.
  [[nodiscard]] double tolerance() const {
    const double noise = state_.best ? state_.best->assessment.error_from_noise : 0;
    return problem_.solver.tolerance.value_or(
        std::clamp(kRoomForNoise * noise, kTypedTolerance, kLoosestTolerance));
  }
  [[nodiscard]] double time_reached() const {
    return state_.fits.empty() ? whole_.start : state_.fits.back().window.span.end;
  }
  [[nodiscard]] bool is_halted() const {
    return !covers_all_time() && marching_.has_ground_to_a_halt(time_reached(), state_.next_length);
  }
  [[nodiscard]] bool has_converged() const {
    return state_.best && state_.best->assessment.worst_error() <= tolerance();
  }
  [[nodiscard]] bool is_stuck() const {
    const Milestone& milestone = state_.milestone;
    return milestone.sweeps_since >= 4 && 2 * state_.judged_step >= 3 * milestone.step;
  }
  [[nodiscard]] bool is_over() const {
    return has_converged() || is_hopeless_ || is_stuck() || is_halted();
  }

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

  void open_window() {
    const Fit* before = fit_before();
    const Span span = marching_.next_span(time_reached(), state_.next_length, state_.fits.size());
    // The errors of the windows add up. How far, only the first estimate can tell.
    const double goal = std::min(kFirstGoal * tolerance() * tolerance(), 0.1 * kResolvedLoss) *
                        std::max(span.length() / whole_.length(), 0.05);
    Fit fit = Trials(problem_, terms_of_turn(span), goal, pace_).first_fit(before);
    if (!retries_shorter(fit)) conclude(std::move(fit));
  }

  /// Drops the windows from this fit's on, if they should be opened anew.
  bool retries_shorter(const Fit& fit) {
    const std::optional<double> length = marching_.length_to_retry(fit);
    if (!length || !pace_.has_steps_left()) return false;
    state_.next_length = *length;
    state_.fits.resize(state_.turn);
    return true;
  }

  /// Stores the fit whose turn it is, and ends the turn if it is over.
  void conclude(Fit fit) {
    fit.is_stalled = !fit.has_reached_goal() && fit.makes_little_headway();
    // Once steps are dear, a lone window's error may be within the tolerance well before its goal.
    const bool is_estimate_due = fit.level > 0 && fit.window.span.length() == whole_.length() &&
                                 fit.losses.size() % kStepsBetweenEstimates == 0;
    if (!fit.is_stalled && !fit.has_reached_goal() && !is_estimate_due) {
      return store(std::move(fit));
    }
    rounds_.reset();
    if (fit.is_stalled && (retries_shorter(fit) || halves(fit))) return;
    state_.next_length = marching_.length_after(fit);
    store(std::move(fit));
    ++state_.turn;
  }

  bool halves(const Fit& fit) {
    const auto both = state_.fits.size() < kMostWindows ? marching_.halves(fit) : std::nullopt;
    if (!both) return false;
    store(both->front());
    state_.fits.insert(state_.fits.begin() + static_cast<std::ptrdiff_t>(state_.turn) + 1,
                       both->back());
    return true;
  }

  void store(Fit fit) {
    state_.fits.resize(std::max(state_.fits.size(), state_.turn + 1));
    state_.fits[state_.turn] = std::move(fit);
  }

  /// Assesses the fits, and keeps them if they are the best so far.
  Assessment judge() {
    const Stopwatch watch;
    std::vector<TimeWindow> windows;
    windows.reserve(state_.fits.size());
    for (const Fit& fit : state_.fits) windows.push_back(express(problem_, fit.window));
    Assessment assessment;
    if (ranks().rank() == 0) {
      assessment = assess(problem_, windows,
                          {.seed = problem_.solver.seed + state_.step,
                           .threads = run_.threads(),
                           .tolerance = tolerance()});
    }
    assessment.window_shares.resize(windows.size());
    ranks().broadcast(std::as_writable_bytes(std::span(assessment.window_shares)));
    for (double* error : {&assessment.error, &assessment.error_from_noise,
                          &assessment.error_of_parameters, &assessment.error_of_variation}) {
      *error = ranks().of_first(*error);
    }
    const bool is_at_noise = assessment.error < kRoomForNoise * assessment.error_from_noise;
    const bool is_noise_welcome =
        is_at_noise && !problem_.solver.tolerance && assessment.error < kLoosestTolerance;
    is_hopeless_ = ranks().of_first(assessment.is_final) && !is_noise_welcome;
    pace_.seconds_to_judge = 1.5 * watch.seconds();
    state_.judged_step = state_.step;
    // A flaw of the problem voids the earlier estimates. Its noise does not.
    const bool voids_best = is_hopeless_ && !is_at_noise;
    if (!state_.best || assessment.worst_error() <= state_.best->assessment.worst_error() ||
        voids_best) {
      state_.best = {state_.fits, assessment};
    }
    run_.progress.estimated_error = state_.best->assessment.error;
    return assessment;
  }

  void end_sweep() {
    const Assessment assessment = judge();
    const double error = assessment.worst_error();
    const double loss = total_loss(state_.fits);
    Milestone& milestone = state_.milestone;
    // An estimate in the middle of a turn tells nothing of what a larger network would bring.
    const Fit& last = state_.fits.back();
    if (last.is_stalled || last.has_reached_goal()) ++milestone.sweeps_since;
    if (milestone.step == 0 || error < milestone.error / 2 || loss < milestone.loss / 10) {
      milestone = {error, loss, state_.step};
    }
    // The share of the squared error that may stay. No training removes that of the noise.
    const double noise = std::pow(assessment.error_from_noise, 2);
    const double kept = kMargin * (tolerance() * tolerance() - noise) / (error * error - noise);
    const auto count = static_cast<double>(state_.fits.size());
    for (std::size_t i = 0; i < state_.fits.size(); ++i) {
      Fit& fit = state_.fits[i];
      const double factor = kept / std::max(count * assessment.window_shares[i], 0.01);
      fit.goal = fit.loss() * (factor > 0 ? std::clamp(factor, kSteepestFall, 2.0) : 0.01);
      fit.is_stalled = fit.is_stalled && !fit.has_reached_goal();
    }
    state_.turn = 0;
  }

  [[nodiscard]] std::string why_it_ended(const std::optional<Stopped>& stopped) const {
    if (stopped) return stopped->cause();
    if (has_diverged_) return "a residual was not finite";
    if (is_hopeless_) return "the run stopped";
    if (is_halted())
      return "the solution seems to blow up or to jump: the windows shrank to nothing";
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
        state_.best &&
        (has_converged() || state_.judged_step == state_.step || !covers_all_time() ||
         total_loss(state_.best->fits) < total_loss(state_.fits));
    if (prefers_best) {
      give_answer(problem_, state_.best->fits, state_.best->assessment, result);
    } else if (!state_.fits.empty()) {
      give_answer(problem_, state_.fits, std::nullopt, result);
    }
    if (has_converged()) {
      if (problem_.solver.tolerance || tolerance() == kTypedTolerance) return;
      return run_.options().on_note(fmt::format(
          "training stopped at the noise of the data, which raises the tolerance to {:.2g}",
          tolerance()));
    }
    result.outcome = stopped ? stopped->outcome() : Outcome::not_converged;
    if (!result.solution && has_diverged_) result.outcome = Outcome::diverged;
    result.reason = fmt::format("{} at step {}", why_it_ended(stopped), state_.step);
    if (has_diverged_) {
      result.reason +=
          ". A formula may be singular, or a field may have left the range of a root or a "
          "logarithm";
    } else if (prefers_best) {
      const Assessment& assessment = state_.best->assessment;
      result.reason +=
          fmt::format(", with {}. {}", assessment.shortfall(tolerance()), assessment.cause);
    } else if (result.solution && !covers_all_time()) {
      result.reason +=
          fmt::format(", and the answer holds only up to t = {:g}. The largest term there is {}",
                      time_reached(), largest_term(problem_, state_.fits));
    }
  }

  const Problem& problem_;
  Run& run_;
  Pace pace_;
  Span whole_;
  Marching marching_;
  RunState state_;
  std::optional<Rounds> rounds_;  ///< Of the fit whose turn it is.
  bool is_hopeless_ = false;
  bool has_diverged_ = false;
};

}  // namespace

void train_in_sweeps(const Problem& problem, Run& run) { Sweeps(problem, run).train(); }

}  // namespace biritz::pinn
