#include "engine/cuda/designs/fused/design.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/cuda/designs/fused/designs.h"
#include "engine/cuda/phases/fixed_streams.h"

namespace biritz::cuda {
namespace {

/// Every phase is code of its own, so this bounds the time to compile.
constexpr std::size_t kMostPhases = 280;
/// Keeps every index of a slot or of a tape within an int.
constexpr std::size_t kMostParameters = 1U << 23U;

bool reads_a_network_twice(const PlannedTerm& term) {
  std::set<int> read;
  for (const Stage& stage : term.stages) {
    for (const NetworkUse& use : stage.uses) {
      if (!read.insert(use.network).second) return true;
    }
  }
  return false;
}

/// What no fused design can serve.
std::string find_obstacle(const Plan& plan, const std::vector<FusedStage>& stages,
                          const Limits& limits) {
  if (limits.architecture < 80) return "it needs a GPU of compute capability 8.0 or later";

  if (stages.empty() || plan.networks.size() > kMaxFusedNetworks) {
    return fmt::format("it serves 1 to {} networks", kMaxFusedNetworks);
  }
  const auto is_scalar = [](const PlannedNetwork& network) {
    return network.shape.dimension() == 0;
  };
  if (std::ranges::any_of(plan.networks, is_scalar)) return "it serves no trained scalars";
  if (plan.terms.size() > kMaxFusedTerms) {
    return fmt::format("it serves up to {} sets of points", kMaxFusedTerms);
  }
  if (has_use(plan, [](const NetworkUse& use) { return !fixed_streams(use.jet); })) {
    return "it serves networks of the plain coordinates, with their gradients, Hessians and whole "
           "Laplacians";
  }
  if (std::ranges::any_of(plan.terms, reads_a_network_twice)) {
    return "it serves one reading of a network in each mean";
  }
  std::size_t phases = 0;
  for (const FusedStage& stage : stages) {
    phases += stage.pipeline.phases.size();
    for (const Phase& phase : stage.pipeline.phases) {
      if (phase.operation.streams.count <= kMaxFusedStreams) continue;
      return fmt::format("the loss needs {} derivative streams of one network, and {} is the most",
                         phase.operation.streams.count, kMaxFusedStreams);
    }
  }
  if (phases > kMostPhases) return "the networks have too many layers";
  return "";
}

}  // namespace

FusedChoice design_fused(const Plan& plan, const Limits& limits) {
  FusedDesign blank;
  std::vector<FusedStage> stages;
  std::string obstacle = "the networks have too many parameters";
  if (plan.parameter_count <= kMostParameters) {
    blank.slots = lay_out_slots(plan);
    stages = fused_stages(plan, blank.slots);
    obstacle = find_obstacle(plan, stages, limits);
  }
  FusedChoice choice;
  for (const auto& [name, fit] : kFusedDesigns) {
    FusedDesign design = blank;
    design.name = name;
    const std::string why = obstacle.empty() ? fit(design, plan, stages, limits) : obstacle;
    if (why.empty()) {
      choice.designs.push_back(std::move(design));
    } else {
      choice.misfits.push_back({name, why});
    }
  }
  return choice;
}

double fused_step_bytes(const Plan& plan, const FusedDesign& design) {
  const auto blocks = [&](const PlannedTerm& term) { return 1.0 * design.blocks_for(term.count); };
  double bytes = 0;
  for (const StageArguments& stage : design.stages) {
    bytes += blocks(plan.terms[stage.term]) * design.routines[stage.routine].tape_bytes;
  }
  // The other designs have a few partials, whatever the number of points.
  if (!design.splits_stages) return bytes;
  for (const PlannedTerm& term : plan.terms) {
    bytes += blocks(term) * (design.slots.count * sizeof(short) +
                             design.mail_words() * sizeof(unsigned long long));
  }
  return bytes;
}

}  // namespace biritz::cuda
