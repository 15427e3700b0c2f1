#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/cuda/designs/fused/design.h"
#include "engine/cuda/designs/path.h"
#include "engine/plan/backend.h"

namespace biritz::cuda {

constexpr const char* kLayered = "layered";

/// One way to run a plan's steps on a GPU. It serves that plan with fewer points too.
struct Design {
  std::optional<FusedDesign> fused;  ///< Nothing for the layered design.
  DataType type = DataType::fp32;    ///< Of the parameters and the points.

  [[nodiscard]] std::string name() const;
  /// The memory to take all of a step's points at once.
  [[nodiscard]] double step_bytes(const Plan& plan) const;
  /// All that a run with these options compiles.
  [[nodiscard]] std::vector<std::string> sources(const Plan& plan,
                                                 const TrainingOptions& options) const;
  [[nodiscard]] std::unique_ptr<Path> make_path(const PathContext& context) const;
};

/// Each of `design_names` is in one of the two lists.
struct Candidates {
  std::vector<Design> designs;  ///< Best first.
  std::vector<Misfit> misfits;
};

Candidates candidates(const Plan& plan, const Limits& limits, Precision precision);

/// The candidates for the busiest rank that the options allow, in the order to try them. Throws
/// InputError, with the reason, if there is none.
std::vector<Design> allowed_designs(const Plan& plan, const Limits& limits,
                                    const TrainingOptions& options);

/// The work of the busiest rank, for which all of them lay themselves out.
Plan largest_share_of(Plan plan, const Ranks& ranks);

}  // namespace biritz::cuda
