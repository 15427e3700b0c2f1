#include "solvers/neural/energy/adam_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

constexpr NumberRange kFraction{.low = 0, .high = 1};
constexpr NumberRange kMomentum{.low = 0, .high = 1, .includes_high = false};

void read_penalty(const JsonField& solver, ValueReader& values, AdamSettings& settings) {
  settings.penalty = values.number_at(solver, "penalty", kPositive);
  settings.value_weight = values.number_at(solver, "value_weight", kPositive);
  settings.laplacian_weight = values.number_at(solver, "laplacian_weight", kNotNegative);
  auto& factors = settings.penalty_factors;
  auto& stages = settings.penalty_stages;
  factors = values.numbers_at(solver, "penalty_factors", kPositive);
  stages = values.numbers_at(solver, "penalty_stages", kFraction);
  if (!factors && !stages) return;
  if (!stages) stages.emplace();
  if (!factors || factors->size() != stages->size() + 1) {
    solver.fail(fmt::format(R"("penalty_factors" needs one more entry than "penalty_stages", but )"
                            "they have {} and {}",
                            factors ? factors->size() : 0, stages->size()));
  }
  if (!std::ranges::is_sorted(*stages)) solver.at("penalty_stages").fail("the stages must ascend");
}

}  // namespace

AdamSettings read_adam_settings(const JsonField& solver, ValueReader& values) {
  AdamSettings settings;
  settings.learning_rate = values.number_at(solver, "learning_rate", kPositive);
  settings.learning_rate_decay = values.number_at(solver, "learning_rate_decay", {0, 1, false});
  settings.warmup = values.number_at(solver, "warmup", kFraction);
  settings.averaging = values.number_at(solver, "averaging", kFraction);
  settings.beta1 = values.number_at(solver, "beta1", kMomentum);
  settings.beta2 = values.number_at(solver, "beta2", kMomentum);
  settings.epsilon = values.number_at(solver, "epsilon", kPositive);
  if (const auto sampling = solver.find("sampling")) {
    settings.spreads_points = sampling->choice("sampling", {"sobol", "random"}) == 0;
  }
  read_penalty(solver, values, settings);
  return settings;
}

}  // namespace biritz
