#pragma once

#include <optional>
#include <vector>

#include "kernels/cuda/phase.h"
#include "kernels/network_shape.h"

namespace biritz::cuda {

/// A jet in the terms of rules.cuh, which needs no table and which the fused designs run.
struct FixedStreams {
  Streams streams;
  std::vector<StreamPair> hessian;
};

/// Those rules serve a network that reads the coordinates as they are, with its first derivatives,
/// the sum of their second ones, and entries of its Hessian.
std::optional<FixedStreams> fixed_streams(const JetShape& jet);

}  // namespace biritz::cuda
