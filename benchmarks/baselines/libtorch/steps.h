#pragma once

#include <functional>
#include <vector>

#include "benchmarks/baselines/libtorch/workload.h"

// The ways to take a training step. Each keeps a reference to the workload.
namespace biritz::libtorch {

struct Evaluation {
  at::Tensor loss;
  std::vector<at::Tensor> gradients;  ///< One for each parameter.
};

/// Updates the workload's parameters, and returns the loss and gradient from before the update.
using Step = std::function<Evaluation()>;

/// As users write it: autograd for every derivative, and torch::optim::Adam.
Step plain_step(const Workload& workload);

// The rest have hand-written derivatives in x, and the fused Adam.

/// One pass over the interior points and one over the boundary's.
Step two_pass_step(const Workload& workload);
/// One pass over all points.
Step one_pass_step(const Workload& workload);
/// For the CPU. Each thread takes its share of the points through the whole gradient, at most
/// `tile_size` at a time, so the activations stay in its cache.
Step tiled_step(const Workload& workload, std::int64_t tile_size);

}  // namespace biritz::libtorch
