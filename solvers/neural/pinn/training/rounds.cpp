#include "solvers/neural/pinn/training/rounds.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/divergence.h"
#include "engine/machine/stopwatch.h"
#include "solvers/neural/pinn/loss/term_weights.h"
#include "solvers/neural/pinn/training/layouts.h"

namespace biritz::pinn {
namespace {

constexpr int kStridesInRound = 10;
/// The fields first settle for the constants as given, and so find the nearest eigenvalue. Data
/// settle them sooner.
constexpr int kHeldSteps = 20;

}  // namespace

std::vector<double> Pace::take_stride(Optimizer& optimizer) {
  run_.progress.step = step;
  run_.poll(stride_seconds_ + seconds_to_judge);
  const Stopwatch watch;
  std::vector<double> losses = optimizer.take_stride();
  stride_seconds_ = watch.seconds();
  step += steps_in_stride(problem_);
  optimizer.describe(run_.result);
  return losses;
}

void Pace::record(double loss) {
  const std::vector<HistoryRow>& history = run_.result.history;
  const std::int64_t last = history.empty() ? 0 : history.back().step;
  if (step > last + last / 12) run_.record({step, run_.seconds(), loss});
}

double loss_above_noise(const Terms& terms, std::span<const double> weights,
                        std::span<const double> mean_squares) {
  double loss = 1e-300;  // Its logarithm is taken.
  for (std::size_t i = 0; i < terms.list.size(); ++i) {
    const LossTerm& term = terms.list[i];
    double explained = 0;
    if (term.noise > 0) {
      // Up to three standard deviations of χ².
      const auto count = static_cast<double>(terms.sites[term.site].rows);
      explained = term.noise * term.noise * (1 + 3 * std::sqrt(2 / count));
    }
    loss += weights[i] * std::max(0.0, mean_squares[i] - explained);
  }
  return loss;
}

Rounds::Rounds(const Problem& problem, Terms terms, const Fit& fit, Pace& pace)
    : problem_(problem),
      terms_(std::move(terms)),
      pace_(pace),
      loss_(problem, terms_, fit.window, inside_points(problem, fit.window.layout, fit.level),
            kStridesInRound,
            {problem.solver.seed, pace.run().options().device, pace.run().threads()}),
      optimizer_(make_optimizer(problem, loss_.loss(), loss_.weights(fit.window.parameters),
                                pace.run().options())) {}

void Rounds::weigh(Fit& fit) const {
  std::vector<double> weights = weigh_terms(problem_, terms_, fit.window, pace_.run().threads());
  // Machines may round differently.
  pace_.run().options().ranks.broadcast(std::as_writable_bytes(std::span(weights)));
  if (!fit.losses.empty()) {
    const double change = loss_above_noise(terms_, weights, fit.mean_squares) /
                          loss_above_noise(terms_, fit.term_weights, fit.mean_squares);
    for (double& loss : fit.losses) loss *= change;
  }
  fit.term_weights = std::move(weights);
}

std::vector<double> Rounds::take_stride(Fit& fit) {
  constexpr int kMostMisses = 5;
  // A rare point may fall on a singularity, or where a field has just left the range of a root.
  for (int misses = 0;; ++misses) {
    try {
      loss_.use_draw(static_cast<int>((fit.losses.size() + misses) % kStridesInRound));
      std::vector<double> losses = pace_.take_stride(*optimizer_);
      fit.steps += steps_in_stride(problem_);
      return loss_.mean_squares(losses);
    } catch (const Divergence&) {
      if (misses == kMostMisses) throw Divergence(pace_.step);
      optimizer_->restore(optimizer_->state(), ++fit.steps);
    }
  }
}

Fit Rounds::after_round(Fit fit) {
  // The weights change quickly only while the networks do.
  const std::size_t round = fit.losses.size() / kStridesInRound;
  if (std::has_single_bit(round + 1)) weigh(fit);
  if (fit.term_weights.size() != terms_.list.size()) {
    throw InputError("the checkpoint's terms are not those of this problem");
  }
  loss_.set_weights(fit.term_weights,
                    fit.steps < (problem_.pde.data.empty() ? kHeldSteps : kStridesInRound));
  loss_.draw(fit.window.parameters, fit.steps);
  optimizer_->restore({loss_.weights(fit.window.parameters).parameters, fit.optimizer}, fit.steps);
  for (int stride = 0; stride < kStridesInRound && pace_.has_steps_left(); ++stride) {
    const std::vector<double> mean_squares = take_stride(fit);
    fit.losses.push_back(loss_above_noise(terms_, fit.term_weights, mean_squares));
    // One step's points are too few to rank two fits by.
    if (stride <= kStridesInRound / 2) fit.mean_squares = mean_squares;
    for (std::size_t i = 0; i < mean_squares.size(); ++i) {
      fit.mean_squares[i] = std::sqrt(fit.mean_squares[i]) * std::sqrt(mean_squares[i]);
    }
  }
  Optimizer::State reached = optimizer_->state();
  reached.parameters.resize(fit.window.parameters.size());
  fit.window.parameters = std::move(reached.parameters);
  fit.optimizer = std::move(reached.memory);
  pace_.record(fit.loss());
  return fit;
}

}  // namespace biritz::pinn
