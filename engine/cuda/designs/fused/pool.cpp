#include "engine/cuda/designs/fused/pool.h"

#include <fmt/format.h>

#include "engine/cuda/designs/fused/source.h"
#include "engine/cuda/phases/program_source.h"

namespace biritz::cuda {

std::string pool_source(const Plan& plan, const FusedDesign& design) {
  return source_file(
      "fused/pool.cuh",
      fmt::format("BIRITZ_KERNEL(biritz_pool_fill, kUpdateThreads, PoolArguments) {{\n"
                  "  fill_pool<{0}, {1}>(arguments);\n}}\n"
                  "BIRITZ_KERNEL(biritz_pool_merge, kWarpSize, PoolArguments) {{\n"
                  "  merge_observations<{1}>(arguments);\n}}\n"
                  "BIRITZ_KERNEL(biritz_pool_update, kUpdateThreads, UpdateArguments) {{\n"
                  "  update<FloatPair, {1}, {2}>(arguments);\n}}\n",
                  partial_pair(design), design.slots.count, plan.networks.size()));
}

Pool::Pool(const PathContext& context, const FusedDesign& design)
    : context_(context),
      count_(design.slots.count + sizeof(PooledObservation) / sizeof(float) * kMaxFusedNetworks *
                                      context.sum.ranks().size()),
      numbers_(context.runtime.allocate(count_ * sizeof(float))) {
  const std::string source = pool_source(context.plan, design);
  const int fragments = design.slots.count / kFragmentSlots;
  Runtime& runtime = context.runtime;
  fill_ = {runtime.kernel(source, "biritz_pool_fill", kUpdateThreads, kUpdateSharedBytes),
           fragments};
  merge_ = {runtime.kernel(source, "biritz_pool_merge", kWarpSize, 0), 1};
  update_ = {runtime.kernel(source, "biritz_pool_update", kUpdateThreads, kUpdateSharedBytes),
             fragments};
}

void Pool::update(const UpdateArguments& own) const {
  const Ranks& ranks = context_.sum.ranks();
  const PoolArguments arguments{.own = own,
                                .pool = static_cast<float*>(numbers_.get()),
                                .rank = ranks.rank(),
                                .ranks = ranks.size()};
  context_.runtime.launch(fill_, arguments);
  context_.sum(arguments.pool, count_, DataType::fp32);
  context_.runtime.launch(merge_, arguments);

  UpdateArguments pooled = own;
  pooled.partials = arguments.pool;
  pooled.partial_count = 1;
  context_.runtime.launch(update_, pooled);
}

}  // namespace biritz::cuda
