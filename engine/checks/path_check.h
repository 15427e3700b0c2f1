#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/device.h"
#include "kernels/cpu/simd_targets.h"

// Checks of each way in which a machine can do the arithmetic, for `biritz selftest`.
namespace biritz::checks {

/// A GPU, or the CPU with one of its instruction sets.
struct Hardware {
  Device device;
  std::string simd_target;  ///< Empty on a GPU.

  /// Such as "cpu-fused-fp32-avx2" for the kernels "fused-fp32".
  [[nodiscard]] std::string path_of(const std::string& kernels) const;
  /// The CPU's kernels run here while the result lives.
  [[nodiscard]] std::unique_ptr<cpu::SimdTargetScope> enter() const;
};

std::vector<Hardware> places_on(Device device);

/// Enough for a steady median, and little beside a compilation.
constexpr double kTimingSeconds = 0.3;

struct Measurement {
  double error = 0;  ///< Relative, and infinite in place of NaN.
  std::optional<double> seconds;
};

struct Trial {
  std::string name;
  /// Throws InputError if the path does not serve this case.
  std::function<Measurement()> run;
};

struct PathCheck {
  std::string path;
  double tolerance = 0;
  std::vector<Trial> small_cases;
  Trial full_size;  ///< The one that is timed.
};

struct Finding {
  int cases = 0;  ///< Those that the path serves. With none, the machine does not have it.
  bool passed = true;
  std::optional<double> error;  ///< The largest, if any case came to an end.
  std::optional<double> seconds;
  std::string note;  ///< Why it failed, or else why it has no cases or no time.
};

/// Stops at the first case that fails. Whatever a case throws becomes the note.
Finding run_check(const PathCheck& check, bool with_full_size);

}  // namespace biritz::checks
