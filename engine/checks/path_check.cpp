#include "engine/checks/path_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "engine/error.h"

namespace biritz::checks {
namespace {

/// Adds what it finds to `outcome`. Returns the reason if the path does not serve the case.
std::string run_trial(const Trial& trial, double tolerance, Finding& outcome) {
  std::string failure;
  try {
    const Measurement found = trial.run();
    outcome.error = std::max(outcome.error.value_or(0), found.error);
    outcome.seconds = found.seconds;
    if (!(found.error < tolerance)) failure = fmt::format("the error is {:.1e}", found.error);
  } catch (const InputError& misfit) {
    return misfit.what();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  ++outcome.cases;
  if (!failure.empty()) {
    outcome.passed = false;
    outcome.note = fmt::format("in the case {}, {}", trial.name, failure);
  }
  return "";
}

}  // namespace

std::string Hardware::path_of(const std::string& kernels) const {
  if (device.kind == Device::Kind::cuda) return "cuda-" + kernels;
  std::string path = fmt::format("cpu-{}-{}", kernels, simd_target);
  for (char& letter : path) letter = static_cast<char>(std::tolower(letter));
  return path;
}

std::unique_ptr<cpu::SimdTargetScope> Hardware::enter() const {
  return simd_target.empty() ? nullptr : std::make_unique<cpu::SimdTargetScope>(simd_target);
}

std::vector<Hardware> places_on(Device device) {
  if (device.kind == Device::Kind::cuda) return {{.device = device}};
  std::vector<Hardware> places;
  for (const std::string& target : cpu::simd_targets()) places.push_back({device, target});
  return places;
}

Finding run_check(const PathCheck& check, bool with_full_size) {
  Finding outcome;
  std::string misfit;
  for (const Trial& trial : check.small_cases) {
    misfit = run_trial(trial, check.tolerance, outcome);
    if (!outcome.passed) return outcome;
  }
  if (outcome.cases == 0) {
    outcome.note = misfit;
  } else if (with_full_size) {
    misfit = run_trial(check.full_size, check.tolerance, outcome);
    if (!misfit.empty()) outcome.note = "not timed, as at full size " + misfit;
  }
  return outcome;
}

}  // namespace biritz::checks
