#pragma once

#include "benchmarks/baselines/libtorch/network.h"
#include "benchmarks/baselines/libtorch/workload.h"

namespace biritz::libtorch {

using JetRule = Jet (*)(const Network&, const at::Tensor& points, Derivatives);

/// One batch's share of the loss.
at::Tensor batch_loss(const Workload& workload, const Batch& batch, JetRule rule);

/// The whole loss, from one pass of each network over `all_points`: the interior's, then the
/// boundary's. That wastes some arithmetic, and launches the fewest kernels.
at::Tensor joint_loss(const Workload& workload, const at::Tensor& all_points);

}  // namespace biritz::libtorch
