#include "engine/machine/control_groups.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

namespace biritz {
namespace {

namespace fs = std::filesystem;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// Version 2 has one tree of groups, and version 1 has one for each controller.
struct GroupVersion {
  const char* file_system;
  const char* controller;
  /// Of the group in this folder.
  double (*limit)(const fs::path&);
};

bool has_item(const std::string& list, const std::string& item) {
  return ("," + list + ",").find("," + item + ",") != std::string::npos;
}

/// Each line is "number:controllers:group".
std::optional<fs::path> own_group(const fs::path& root, const GroupVersion& version) {
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (getline(getline(getline(lines, number, ':'), controllers, ':'), group)) {
    if (has_item(controllers, version.controller)) return group;
  }
  return std::nullopt;
}

/// A file that is missing, or says "max" or -1, sets none.
double limit_in(std::istream& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : kNoLimit;
}

double limit_in(const fs::path& path) {
  std::ifstream file(path);
  return limit_in(file);
}

double memory_of_version_2(const fs::path& group) { return limit_in(group / "memory.max"); }

double memory_of_version_1(const fs::path& group) {
  return limit_in(group / "memory.limit_in_bytes");
}

/// The quota is so much time in each period.
double cores_of(double quota, double period) {
  return period < kNoLimit ? quota / period : kNoLimit;
}

double cores_of_version_2(const fs::path& group) {
  std::ifstream file(group / "cpu.max");
  const double quota = limit_in(file);
  return cores_of(quota, limit_in(file));
}

double cores_of_version_1(const fs::path& group) {
  return cores_of(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"));
}

double least_limit(const fs::path& root, const GroupVersion& version) {
  const std::optional<fs::path> group = own_group(root, version);
  if (!group) return kNoLimit;
  double least = kNoLimit;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; getline(mounts, line);) {
    if (line.find(std::string(" - ") + version.file_system + " ") == std::string::npos) continue;
    std::string unused;
    fs::path top;  // A container is shown only the part of the tree from its own group down.
    fs::path mount_point;
    std::istringstream(line) >> unused >> unused >> unused >> top >> mount_point;
    const fs::path below = group->lexically_relative(top);
    if (below.empty() || *below.begin() == "..") continue;
    fs::path folder = root / mount_point.relative_path();
    for (const fs::path& part : "." / below) {
      folder /= part;
      least = std::min(least, version.limit(folder));
    }
  }
  return least;
}

}  // namespace

double control_group_memory(const std::filesystem::path& root) {
  return std::min(least_limit(root, {"cgroup2", "", memory_of_version_2}),
                  least_limit(root, {"cgroup", "memory", memory_of_version_1}));
}

double control_group_cores(const std::filesystem::path& root) {
  return std::min(least_limit(root, {"cgroup2", "", cores_of_version_2}),
                  least_limit(root, {"cgroup", "cpu", cores_of_version_1}));
}

}  // namespace biritz
