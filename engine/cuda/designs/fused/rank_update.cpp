#include "engine/cuda/designs/fused/rank_update.h"

#include <fmt/format.h>

#include "engine/cuda/designs/fused/source.h"
#include "engine/cuda/phases/program_source.h"

namespace biritz::cuda {

std::string rank_update_source(const Plan& plan, const FusedDesign& design) {
  return source_file(
      "fused/rank_update.cuh",
      fmt::format("BIRITZ_KERNEL(biritz_ranks_fill, kUpdateThreads, RankUpdateArguments) {{\n"
                  "  fill_message<{0}, {1}>(arguments);\n}}\n"
                  "BIRITZ_KERNEL(biritz_ranks_merge, kWarpSize, RankUpdateArguments) {{\n"
                  "  merge_observations<{1}>(arguments);\n}}\n"
                  "BIRITZ_KERNEL(biritz_ranks_update, kUpdateThreads, UpdateArguments) {{\n"
                  "  update<FloatPair, {1}, {2}>(arguments);\n}}\n",
                  partial_pair(design), design.slots.count, plan.networks.size()));
}

RankUpdate::RankUpdate(const PathContext& context, const FusedDesign& design)
    : context_(context),
      message_(context.runtime.zeros(design.slots.count + sizeof(RankObservation) / sizeof(float) *
                                                              kMaxFusedNetworks *
                                                              context.sum.ranks().size(),
                                     DataType::fp32)) {
  const std::string source = rank_update_source(context.plan, design);
  const int fragments = design.slots.count / kFragmentSlots;
  Runtime& runtime = context.runtime;
  fill_ = {runtime.kernel(source, "biritz_ranks_fill", kUpdateThreads, kUpdateSharedBytes),
           fragments};
  merge_ = {runtime.kernel(source, "biritz_ranks_merge", kWarpSize, 0), 1};
  update_ = {runtime.kernel(source, "biritz_ranks_update", kUpdateThreads, kUpdateSharedBytes),
             fragments};
}

void RankUpdate::update(const UpdateArguments& own) const {
  const Ranks& ranks = context_.sum.ranks();
  const RankUpdateArguments arguments{.own = own,
                                      .message = message_.address<float>(),
                                      .rank = ranks.rank(),
                                      .ranks = ranks.size()};
  context_.runtime.launch(fill_, arguments);
  context_.sum(arguments.message, message_.size(), DataType::fp32);
  context_.runtime.launch(merge_, arguments);

  UpdateArguments summed = own;
  summed.partials = arguments.message;
  summed.partial_count = 1;
  context_.runtime.launch(update_, summed);
}

}  // namespace biritz::cuda
