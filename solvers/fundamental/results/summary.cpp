#include "solvers/fundamental/results/summary.h"

#include <algorithm>
#include <cmath>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/balance.h"
#include "solvers/fundamental/results/cuts.h"
#include "solvers/fundamental/results/extremes.h"
#include "solvers/fundamental/supports/joints.h"

namespace biritz {
namespace fundamental {
namespace {

/// A corner force below this share of all the reactions is taken for none.
constexpr double kLeastCornerForce = 1e-4;

bool can_carry(const NormalizedProblem& scaled, int holder) {
  const int part = holder - static_cast<int>(scaled.problem.equation.plate.supports.size());
  return part < 0 || scaled.law_on(part).support.fixes_value || scaled.law_on(part).has_springs;
}

void add_reactions(const NormalizedProblem& scaled, const Balance& balance, PlateSummary& summary) {
  const double unit = scaled.unit_force();
  std::vector<Reaction>& reactions = summary.reactions;
  for (int holder = 0; holder < std::ssize(balance.reactions); ++holder) {
    if (!can_carry(scaled, holder)) continue;
    // Neighbouring parts may have one name.
    const std::string& name = holder_name(scaled.problem, holder);
    auto reaction = std::ranges::find(reactions, name, &Reaction::name);
    if (reaction == reactions.end()) reaction = reactions.insert(reaction, {name});
    reaction->force += unit * balance.reactions[holder];
    for (const auto& [sharer, at] : balance.shared) {
      if (sharer == holder) reaction->shared_at.push_back(scaled.frame.to_user(position_of(at), 2));
    }
  }
  if (scaled.equation.has_foundation())
    reactions.push_back({"foundation", unit * balance.foundation});
  double size = 0;
  for (const Reaction& reaction : reactions) {
    summary.total_reaction += reaction.force;
    size += std::abs(reaction.force);
  }
  for (const auto& [at, force] : balance.corner_forces) {
    if (std::abs(unit * force) > kLeastCornerForce * size)
      summary.corner_forces.push_back({scaled.frame.to_user(at, 2), unit * force});
  }
}

}  // namespace
}  // namespace fundamental

std::vector<PlateSummary> summarize_plates(std::span<const Solution* const> solutions,
                                           int threads) {
  const ThreadScope scope(threads);
  std::vector<std::vector<QuantityRange>> ranges = fundamental::find_ranges(solutions, threads);
  std::vector<PlateSummary> summaries(solutions.size());
  const auto summarize = [&](std::size_t i) {
    const fundamental::FittedSolution& fitted = fundamental::as_fitted(*solutions[i]);
    const fundamental::NormalizedProblem& scaled = fitted.prepared().scaled;
    const fundamental::Balance balance = balance_of(fitted, force_checks(fitted).singularities);
    summaries[i] = {std::move(ranges[i]), balance.load * scaled.unit_force()};
    fundamental::add_reactions(scaled, balance, summaries[i]);
    for (const Cut& cut : scaled.problem.equation.plate.cuts)
      summaries[i].cuts.push_back(forces_on(cut, fitted));
  };
  // A single job would keep its own work on one thread.
  if (solutions.size() == 1) {
    summarize(0);
  } else {
    run_in_parallel(solutions.size(), threads, summarize);
  }
  return summaries;
}

PlateSummary summarize_plate(const Solution& solution, int threads) {
  return std::move(summarize_plates(std::array{&solution}, threads)[0]);
}

}  // namespace biritz
