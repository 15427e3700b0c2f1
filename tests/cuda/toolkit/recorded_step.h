#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/plan/backend.h"
#include "engine/plan/plan.h"

namespace biritz::testing {

struct RecordedLaunch {
  std::string source;
  std::string name;
  int blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  std::vector<std::byte> arguments;
};

/// What the back end would have an H100 do for one step. No kernel runs.
struct RecordedStep {
  RecordedStep(const Plan& plan, const TrainingOptions& options);

  /// Writes step.json, and the code of each launch from `cubins`, which is by source.
  void save(const std::filesystem::path& folder,
            const std::map<std::string, std::string>& cubins) const;

  std::string path;
  double flops = 0;
  std::set<std::string> sources;
  std::vector<RecordedLaunch> launches;  ///< Of the fused kernels.
  /// The small allocations, among which are the lists of jobs, by address.
  std::map<const void*, std::vector<std::byte>> memory;
};

}  // namespace biritz::testing
