#include "engine/cuda/designs/fused/design.h"

#include <fmt/format.h>

#include <utility>

#include "engine/cuda/designs/fused/registers/design.h"
#include "engine/cuda/designs/fused/tile/design.h"

namespace biritz::cuda {
namespace {

/// Every phase is code of its own, so this bounds the time to compile.
constexpr std::size_t kMostPhases = 280;
/// Keeps every index of a slot or of a tape within an int.
constexpr std::size_t kMostParameters = 1U << 23U;

/// What no fused design can serve.
std::string find_obstacle(const Plan& plan, const Limits& limits) {
  if (limits.architecture < 80) return "it needs a GPU of compute capability 8.0 or later";
  const std::vector<FusedStage> stages = fused_stages(plan, lay_out_slots(plan));
  if (stages.empty() || plan.networks.size() > kMaxFusedNetworks) {
    return fmt::format("it serves 1 to {} networks", kMaxFusedNetworks);
  }
  if (plan.terms.size() > kMaxFusedTerms) {
    return fmt::format("it serves up to {} sets of points", kMaxFusedTerms);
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
  using enum FusedDesign::Kind;
  const std::string obstacle = plan.parameter_count > kMostParameters
                                   ? "the networks have too many parameters"
                                   : find_obstacle(plan, limits);
  FusedChoice choice;
  for (const FusedDesign::Kind kind : {registers, tile, taped}) {
    FusedDesign design{.kind = kind};
    std::string why = obstacle;
    if (why.empty()) {
      design.slots = lay_out_slots(plan);
      why =
          kind == registers ? fit_registers(design, plan, limits) : fit_tiles(design, plan, limits);
    }
    if (why.empty()) {
      choice.designs.push_back(std::move(design));
    } else {
      choice.misfits.push_back({design.name(), why});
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
  if (design.kind != FusedDesign::Kind::registers) return bytes;
  for (const PlannedTerm& term : plan.terms) {
    bytes += blocks(term) * (design.slots.count * sizeof(short) +
                             design.mail_words() * sizeof(unsigned long long));
  }
  return bytes;
}

}  // namespace biritz::cuda
