#pragma once

#include <c10/core/Device.h>

#include <functional>

namespace biritz::libtorch {

/// Records the kernels that `work` launches, and returns a function that replays them.
std::function<void()> capture_cuda_graph(const std::function<void()>& work, c10::Device device);

}  // namespace biritz::libtorch
