#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "engine/cuda/runtime.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {

inline Plan plan_of(const Objective& objective) {
  return make_plan(objective.loss, objective.weights.networks);
}

/// One of the CUDA paths, on the first GPU, be it emulated or real.
struct Target {
  enum class Path : unsigned char {
    layered_fp64,
    layered_fp32,
    fused,
    fused_taped,
    fused_registers
  };

  Path path = Path::layered_fp64;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_fused() const { return path >= Path::fused; }
  /// Empty if the target can run here.
  [[nodiscard]] std::string why_skipped() const;
  [[nodiscard]] double tolerance() const;

  [[nodiscard]] static cuda::Limits limits();
  [[nodiscard]] TrainingOptions options() const;
  [[nodiscard]] static std::shared_ptr<cuda::Runtime> runtime(const cuda::Limits& chosen);
  [[nodiscard]] std::unique_ptr<Backend> backend(const Objective& objective) const;
};

inline void PrintTo(const Target& target, std::ostream* out) { *out << target.name(); }

std::vector<Target> targets();

}  // namespace biritz::testing
