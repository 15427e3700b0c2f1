#include "engine/cuda/cuda.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/cuda/device/compiler.h"
#include "engine/cuda/device/driver.h"
#include "engine/error.h"
#include "engine/machine/stopwatch.h"

namespace biritz::cuda {
namespace {

constexpr int kOldestArchitecture = 75;

std::string describe(int device) {
  const Limits limits = limits_of(device);
  return fmt::format("{} (sm_{}, {} multiprocessors, {:.0f} GiB)", name_of_gpu(device),
                     limits.architecture, limits.multiprocessors, limits.memory_bytes / 0x1p30);
}

/// Empty if the kernels can run on this device.
std::string why_unusable(int device) {
  const int architecture = architecture_of(device);
  if (architecture < kOldestArchitecture) {
    return fmt::format("{} is too old: sm_{} is the least", describe(device), kOldestArchitecture);
  }
  if (!compiler_supports(architecture)) {
    return fmt::format("{} needs a newer CUDA toolkit than this build's", describe(device));
  }
  return "";
}

double fp64_flops(int device) {
  constexpr double kUsualHertz = 1.5e9;
  const Limits limits = limits_of(device);
  const int fp32_lanes = limits.architecture <= 80 ? 64 : 128;
  return 2 * kUsualHertz * fp32_lanes * limits.multiprocessors /
         attribute_of(device, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
}

}  // namespace

Inventory survey() {
  try {
    const int count = device_count();
    Inventory found;
    bool any_usable = false;
    for (int device = 0; device < count; ++device) {
      found.devices.push_back(describe(device));
      found.fitness.push_back({why_unusable(device), fp64_flops(device)});
      any_usable = any_usable || found.fitness.back().obstacle.empty();
    }
    return any_usable ? found : Inventory{.why_none = why_unusable(0)};
  } catch (const DeviceFailure& error) {
    return {.why_none = error.what()};
  }
}

std::shared_ptr<Runtime> open_gpu(int device) {
  if (const std::string obstacle = survey().why_not(device); !obstacle.empty()) {
    throw DeviceFailure(fmt::format("cannot use cuda:{}: {}", device, obstacle));
  }
  return std::make_shared<Runtime>(device);
}

double sgemm_gflops(int device) {
  constexpr int kSize = 8192;
  const auto runtime = std::make_shared<Runtime>(device);
  runtime->prepare_gemm();
  // Not zeros, on which a GPU draws less power and runs faster.
  std::vector<float> numbers(std::size_t{kSize} * kSize);
  std::ranges::generate(numbers, [i = 0]() mutable { return static_cast<float>(i++ % 101) / 101; });
  const Memory factor = runtime->upload(numbers);
  const Memory result = runtime->allocate(numbers.size() * sizeof(float));
  double best = INFINITY;
  for (int repeat = 0; repeat < 4; ++repeat) {
    const Stopwatch watch;
    runtime->gemm({.rows = kSize,
                   .columns = kSize,
                   .depth = kSize,
                   .left = {factor.get(), kSize},
                   .right = {factor.get(), kSize},
                   .result = {result.get(), kSize}});
    runtime->download<float>(result, 1);
    best = std::min(best, watch.seconds());
  }
  return 2.0 * kSize * kSize * kSize / best / 1e9;
}

Memory allocate(int device, std::size_t bytes) { return Context(device).allocate(bytes); }

void copy(int device, void* to, const void* from, std::size_t bytes) {
  Context(device).copy(to, from, bytes);
}

}  // namespace biritz::cuda
