#pragma once

#include <filesystem>

// The least limits of this process's control groups and those above them, such as Docker,
// Kubernetes and Slurm set. They are infinite if there is none. `root` is that of the file system.
namespace biritz {

/// In bytes.
double control_group_memory(const std::filesystem::path& root = "/");

/// The quota of processor time, in cores. It need not be whole.
double control_group_cores(const std::filesystem::path& root = "/");

}  // namespace biritz
