#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace biritz::mpi {

// The two families of MPI, as their plugins are named. Intel MPI, Cray MPICH and MVAPICH are
// MPICH's.
constexpr std::string_view kOpenMpi = "openmpi";
constexpr std::string_view kMpich = "mpich";

/// What the environment tells of the processes that were started with this one.
struct LauncherSettings {
  /// How many they are. If the launcher does not say, at least how many.
  int count = 1;
  bool is_count_exact = true;
  /// Those that this launcher may serve, the likeliest first.
  std::vector<std::string_view> families;
};

/// Empty for a process that is alone.
std::optional<LauncherSettings> find_launch();

}  // namespace biritz::mpi
