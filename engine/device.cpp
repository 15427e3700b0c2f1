#include "engine/device.h"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <vector>

#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/machine/control_groups.h"
#include "kernels/cpu/primitives.h"

namespace biritz {
namespace {

/// The `ThreadScope`s that this thread is in.
thread_local int scope_depth = 0;

/// Nothing if any GPU will do.
std::optional<int> cuda_index(const std::string& request) {
  if (request == "cuda" || request == "auto") return std::nullopt;
  const std::string prefix = "cuda:";
  if (request.starts_with(prefix)) {
    int index = -1;
    const char* end = request.data() + request.size();
    if (std::from_chars(request.data() + prefix.size(), end, index).ptr == end && index >= 0) {
      return index;
    }
  }
  throw InputError(fmt::format("unknown device \"{}\": use auto, cpu, cuda or cuda:N", request));
}

}  // namespace

const char* name_of(Device::Kind kind) {
  constexpr std::array kNames{"cpu", "cuda", "auto"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string to_string(Device device) {
  return device.kind == Device::Kind::cuda ? fmt::format("cuda:{}", device.index)
                                           : name_of(device.kind);
}

DeviceChoice choose_device(const std::string& request, int local_rank) {
  if (request == "cpu") return {};
  const std::optional<int> named = cuda_index(request);
  const cuda::Inventory survey = cuda::survey();
  const std::string obstacle = named ? survey.why_not(*named) : survey.why_none;
  if (!obstacle.empty()) {
    if (request == "auto") return {.note = fmt::format("using the CPU: {}", obstacle)};
    throw InputError(fmt::format("cannot use device {}: {}", request, obstacle));
  }
  std::vector<int> usable;
  for (int index = 0; index < std::ssize(survey.devices); ++index) {
    if (survey.why_not(index).empty()) usable.push_back(index);
  }
  const auto first = std::ranges::lower_bound(usable, named.value_or(0)) - usable.begin();
  return {.device = {Device::Kind::cuda, usable[(first + local_rank) % usable.size()]}};
}

Device read_device(const std::string& request, int local_rank) {
  return request == "auto" ? kAutomaticDevice : choose_device(request, local_rank).device;
}

const char* name_of(Precision precision) {
  constexpr std::array kNames{"auto", "mixed", "fp32", "fp64"};
  return kNames.at(static_cast<std::size_t>(precision));
}

int resolve_threads(int threads) {
  if (threads > 0) return threads;
  if (scope_depth > 0 || std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  // OpenMP counts the cores that the process may run on, but knows of no quota on their time.
  static const double quota = std::ceil(control_group_cores());
  return static_cast<int>(std::min<double>(omp_get_max_threads(), quota));
}

ThreadScope::ThreadScope(int threads)
    : before_(omp_get_max_threads()), blas_(resolve_threads(threads)) {
  omp_set_num_threads(resolve_threads(threads));
  ++scope_depth;
}

ThreadScope::~ThreadScope() {
  --scope_depth;
  omp_set_num_threads(before_);
}

std::string simd_target() { return cpu::primitives<float>().target; }

}  // namespace biritz
