#include "engine/cuda/fused/design.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "engine/cuda/fused/storage.h"
#include "engine/cuda/schedule.h"

namespace biritz::cuda {
namespace {

/// Each divides well among the warps.
constexpr std::array kGroupChoices{1, 2, 3, 4, 6, 8, 12, kMaxGroups};
/// Every phase is code of its own, so this bounds the time to compile.
constexpr std::size_t kMostPhases = 400;
/// Keeps every index of a slot or of a tape within an int.
constexpr std::size_t kMostParameters = 1U << 23U;

std::string find_obstacle(const Plan& plan, const Limits& limits,
                          const std::vector<Schedule>& schedules) {
  if (limits.architecture < 80) return "it needs a GPU of compute capability 8.0 or later";
  if (plan.networks.empty() || plan.networks.size() > kMaxFusedNetworks) {
    return fmt::format("it serves 1 to {} networks", kMaxFusedNetworks);
  }
  if (plan.terms.empty() || plan.terms.size() > kMaxFusedTerms) {
    return fmt::format("it serves 1 to {} sets of points", kMaxFusedTerms);
  }
  std::size_t phases = 0;
  for (const Schedule& schedule : schedules) {
    phases += schedule.phases.size();
    for (const Phase& phase : schedule.phases) {
      if (phase.operation.streams.count <= kMaxFusedStreams) continue;
      return fmt::format("the loss needs {} derivative streams of one network, and {} is the most",
                         phase.operation.streams.count, kMaxFusedStreams);
    }
  }
  if (phases > kMostPhases) return "the networks have too many layers";
  if (plan.parameter_count > kMostParameters) return "the networks have too many parameters";
  return "";
}

/// More groups in a job share each load of its weights, as long as the registers hold their sums
/// and enough warps have work.
int choose_job_groups(const FusedPhase& phase, int groups) {
  constexpr int kMostSums = 8;
  constexpr int kFewestJobs = kPassWarps / 2;
  for (int candidate = groups; candidate > 1; --candidate) {
    if (groups % candidate == 0 && candidate * phase.operation.streams.count <= kMostSums &&
        phase.tiles * (groups / candidate) >= kFewestJobs) {
      return candidate;
    }
  }
  return 1;
}

/// The patch that loads the fewest tiles in all, among those whose sums fit the registers.
void choose_patch(FusedPhase& phase, bool on_chip) {
  const int most_fragments = on_chip ? 4 : 16;
  const int longest_side = on_chip ? 4 : 5;
  int fewest = std::numeric_limits<int>::max();
  FusedPhase candidate = phase;
  for (int rows = 1; rows <= longest_side; ++rows) {
    for (int columns = 1; columns <= std::min(longest_side, most_fragments / rows); ++columns) {
      candidate.patch_tiles = rows;
      candidate.patch_depth = columns;
      if (const int loads = candidate.patches() * (rows + columns); loads < fewest) {
        fewest = loads;
        phase = candidate;
      }
    }
  }
}

FusedPhase design_phase(const Phase& phase, const Schedule& schedule, const Storage& storage,
                        const FusedDesign& design) {
  const Operation& operation = phase.operation;
  const LayerSlots slots = design.slots.networks[operation.network][phase.layer];
  FusedPhase fused{.operation = operation,
                   .tiles = tiles_for(operation.features),
                   .weights = slots.weights,
                   .biases = slots.biases,
                   .split_weights = has_split_operand(operation)};
  for (int role = 0; role < kRoleCount; ++role) {
    fused.arrays[role] = storage.place(phase, static_cast<Role>(role), design.groups);
  }
  std::ranges::copy(phase.hessian, fused.hessian);
  if (operation.product != Product::none) {
    fused.depth = tiles_for(schedule.arrays[phase.arrays[Role::operand]].features);
    fused.job_groups = choose_job_groups(fused, design.groups);
  } else if (operation.rule == Rule::weight_gradient) {
    fused.depth = tiles_for(schedule.arrays[phase.arrays[Role::inputs]].features);
    choose_patch(fused, design.on_chip);
  }
  return fused;
}

TermDesign design_term(const Schedule& schedule, const FusedDesign& design) {
  const Storage storage(schedule, design.on_chip);
  TermDesign term{.table = static_cast<int>(storage.table_offset()) * design.groups,
                  .shared_bytes = static_cast<int>(storage.shared_bytes()) * design.groups,
                  .tape_bytes = static_cast<int>(storage.tape_bytes()) * design.groups};
  int interval = -1;
  int most_sums = 0;
  for (const Phase& phase : schedule.phases) {
    FusedPhase& fused = term.phases.emplace_back(design_phase(phase, schedule, storage, design));
    fused.barrier = std::exchange(interval, phase.interval) != phase.interval;
    most_sums = std::max(most_sums, fused.job_groups * fused.operation.streams.count);
    if (fused.operation.rule == Rule::weight_gradient) term.patches += fused.patches();
  }
  term.ring_size = most_sums <= 4 ? 8 : 4;
  return term;
}

/// The groups of a block, or 0 if no number will do.
int choose_groups(const Plan& plan, const Limits& limits, const std::vector<Schedule>& schedules,
                  bool on_chip) {
  // What a block spends on weights and barriers, in units of one group's work.
  constexpr int kOverhead = 3;
  std::size_t bytes = 0;
  for (const Schedule& schedule : schedules) {
    bytes = std::max(bytes, Storage(schedule, on_chip).shared_bytes());
  }
  int best = 0;
  long long best_time = std::numeric_limits<long long>::max();
  for (const int groups : kGroupChoices) {
    long long blocks = 0;
    for (const Term& term : plan.terms) blocks += blocks_for(term.count, groups);
    const auto waves = divide_up<long long>(blocks, limits.multiprocessors);
    // On chip each block leaves a whole partial gradient, which pays only for a single wave.
    if (bytes * groups > limits.shared_bytes || (on_chip && waves > 1)) continue;
    if (const long long time = waves * (groups + kOverhead); time < best_time) {
      best_time = time;
      best = groups;
    }
  }
  return best;
}

}  // namespace

int FusedDesign::shared_bytes() const {
  return std::ranges::max(terms, {}, &TermDesign::shared_bytes).shared_bytes;
}

FusedChoice design_fused(const Plan& plan, const Limits& limits) {
  std::vector<Schedule> schedules;
  schedules.reserve(plan.terms.size());
  for (const Term& term : plan.terms) schedules.push_back(make_schedule(plan, term, true));
  if (std::string obstacle = find_obstacle(plan, limits, schedules); !obstacle.empty()) {
    return {.why_not = std::move(obstacle)};
  }
  for (const bool on_chip : {true, false}) {
    const int groups = choose_groups(plan, limits, schedules, on_chip);
    if (groups == 0) continue;
    FusedDesign design{.on_chip = on_chip, .groups = groups, .slots = lay_out_slots(plan)};
    for (const Schedule& schedule : schedules) design.terms.push_back(design_term(schedule, design));
    return {.design = std::move(design)};
  }
  return {.why_not = "the layers are too wide for this GPU's shared memory"};
}

}  // namespace biritz::cuda
