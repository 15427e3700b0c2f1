#include "solvers/neural/pinn/training/trials.h"

#include <algorithm>
#include <cmath>

#include "engine/divergence.h"
#include "solvers/neural/pinn/loss/scales.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "solvers/neural/pinn/training/sharp_units.h"

namespace biritz::pinn {
namespace {

constexpr int kTrialRounds = 3;
/// One layer of waves is ahead at first, being nearly linear, and then gains slowly. If it
/// has not found the shape by then, this counts twice.
constexpr double kHandicapOfWaves = 30;
/// Within this factor of its goal, a fit gets there sooner than another trial would.
constexpr double kNearGoal = 30;
constexpr double kLossToRestart = 1e-4;

/// Corrects the scales that an answer has shown to be far off. Returns whether there were any.
bool correct_scales(const Problem& problem, const Window& window, double least_ratio,
                    std::vector<Scale>& scales) {
  const Variation variation = measure_variation(problem, window);
  bool has_changed = false;
  for (std::size_t field = 0; field < variation.fields.size(); ++field) {
    const Scale seen = variation.fields[field];
    Scale& scale = scales[field];
    const double ratio = std::hypot(seen.offset - scale.offset, seen.size) / scale.size;
    if ((ratio >= least_ratio && ratio <= 10) ||
        settings_of(problem).scales.contains(problem.pde.fields[field].name)) {
      continue;
    }
    scale = {seen.offset, std::max(seen.size, 1e-2 * scale.size)};
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

Trials::Trials(const Problem& problem, Terms terms, double goal, Pace& pace)
    : problem_(problem), terms_(std::move(terms)), goal_(goal), pace_(pace) {}

std::uint64_t Trials::seed() const {
  // The high half keeps one seed's later starts from being the next seed's first.
  return problem_.solver.seed + (static_cast<std::uint64_t>(pace_.step) << 32U);
}

Fit Trials::trained(Fit fit) const {
  Rounds rounds(problem_, terms_, fit, pace_);
  for (int round = 0; round < kTrialRounds && !fit.has_reached_goal() && pace_.has_steps_left();
       ++round) {
    fit = rounds.after_round(std::move(fit));
  }
  return fit;
}

Fit Trials::trial(const Layout& layout, const std::vector<Scale>& scales, int level,
                  const Fit* before) const {
  // One stretch of a solution is much like the last, in units of its own span and size.
  Window window{terms_.span, terms_.span, layout, scales,
                before != nullptr ? before->window.parameters
                                  : random_parameters(problem_.pde, layout, seed())};
  pace_.run().options().ranks.broadcast(std::as_writable_bytes(std::span(window.scales)));
  return trained({.window = std::move(window), .level = level, .goal = goal_});
}

Fit Trials::rescaled_trial(const Layout& layout, const Fit* before) const {
  constexpr int kMostCorrections = 3;
  std::vector<Scale> scales =
      expected_scales(problem_, terms_,
                      before != nullptr ? measure_variation(problem_, before->window).fields
                                        : std::vector<Scale>{});
  // A field that has died away is left as noise, which is not worth a fit.
  for (std::size_t field = 0; before != nullptr && field < scales.size(); ++field) {
    scales[field].size = std::max(scales[field].size, 0.1 * before->window.scales[field].size);
  }
  for (int corrections = 0;; ++corrections) {
    Fit fit = trial(layout, scales, before != nullptr ? before->level : 0, before);
    const double least_ratio = before == nullptr && corrections < 2 ? 0.02 : 0;
    if (corrections == kMostCorrections || !pace_.has_steps_left() ||
        !pace_.run().options().ranks.of_first(
            correct_scales(problem_, fit.window, least_ratio, scales))) {
      return fit;
    }
  }
}

bool Trials::beats(const Fit& challenger, const Fit& leader) const {
  // Each fit's own weights would flatter it.
  std::vector<double> weights = leader.term_weights;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] = std::max(weights[i], challenger.term_weights[i]);
  }
  const auto score = [&](const Fit& fit) {
    const double handicap =
        fit.window.layout.has_waves() ? std::pow(kHandicapOfWaves, fit.is_resolved() ? 1 : 2) : 1;
    return handicap * loss_above_noise(terms_, weights, fit.mean_squares);
  };
  return score(challenger) < score(leader);
}

Fit Trials::best_of(Fit leader, const std::vector<Layout>& layouts) const {
  for (const Layout& layout : layouts) {
    if (leader.loss() < kNearGoal * goal_ || !pace_.has_steps_left()) break;
    try {
      Fit challenger = trial(layout, leader.window.scales, leader.level);
      if (beats(challenger, leader)) leader = std::move(challenger);
    } catch (const Divergence&) {
      continue;  // One start may leave the range of a root or a logarithm where another does not.
    }
  }
  return leader;
}

Fit Trials::fit_from_scratch() const {
  std::vector<Layout> layouts = starting_layouts(problem_, 0, true);
  while (true) {
    const Layout likeliest = layouts.front();
    layouts.erase(layouts.begin());
    try {
      return best_of(rescaled_trial(likeliest, nullptr), layouts);
    } catch (const Divergence&) {
      if (layouts.empty()) throw;
    }
  }
}

Fit Trials::first_fit(const Fit* before) {
  if (before == nullptr) return fit_from_scratch();
  const Layout likeliest = without_initial_conditions(problem_.pde, before->window.layout);
  Fit fit = rescaled_trial(likeliest, before);
  if (fit.is_resolved()) return fit;
  std::vector<Layout> layouts = starting_layouts(problem_, before->level, false);
  std::erase(layouts, likeliest);
  return best_of(std::move(fit), layouts);
}

Fit Trials::next_fit(const Fit& stalled) {
  const auto continued = [&](Window window) {
    return trained({.window = std::move(window),
                    .level = stalled.level + 1,
                    .steps = stalled.steps,
                    .goal = goal_});
  };
  const Layout& layout = stalled.window.layout;
  const std::optional<Layout> larger = larger_layout(problem_, layout, pace_.run().result.device);
  if (!larger) return continued(stalled.window);

  Fit fit = continued(enlarged(problem_.pde, stalled.window, *larger, seed()));
  if (!layout.has_waves() && !fit.has_reached_goal() && pace_.has_steps_left()) {
    Fit sharpened = continued(with_sharp_units(problem_, terms_, stalled, seed()));
    if (beats(sharpened, fit)) fit = std::move(sharpened);
  }
  // Its start may have led nowhere.
  if (fit.loss() < (layout.has_waves() ? 0.1 * stalled.loss() : kLossToRestart)) return fit;
  const bool is_first = terms_.frozen.networks.empty();
  return best_of(std::move(fit), starting_layouts(problem_, stalled.level + 1, is_first));
}

}  // namespace biritz::pinn
