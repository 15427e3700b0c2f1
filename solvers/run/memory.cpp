#include "solvers/run/memory.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "engine/error.h"
#include "engine/machine/control_groups.h"

namespace biritz {
namespace {

double installed_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

double usable_memory() { return std::min(installed_memory(), control_group_memory()); }

void require_memory(const Problem& problem, const char* key, double bytes) {
  const double usable = usable_memory();
  if (bytes <= usable) return;
  throw InputError(fmt::format(
      "{}: solver.{}: this needs about {:.1f} GB of memory, but {} {:.1f} GB", problem.file_name,
      key, bytes / 1e9,
      usable < installed_memory() ? "the container or job is limited to" : "the machine has",
      usable / 1e9));
}

}  // namespace biritz
