#include "solvers/run/memory.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "engine/error.h"
#include "engine/machine/control_groups.h"

namespace biritz {
namespace {

double installed_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// What `ulimit -v` and `ulimit -d` leave, in bytes.
double address_space_left() {
  rlimit of_all{};
  rlimit of_data{};
  getrlimit(RLIMIT_AS, &of_all);
  getrlimit(RLIMIT_DATA, &of_data);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return static_cast<double>(std::min(of_all.rlim_cur, of_data.rlim_cur)) -
         pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

double usable_memory() {
  return std::min({installed_memory(), control_group_memory(), address_space_left()});
}

void require_address_space(int threads) {
  // OpenBLAS maps 134 MB for each thread that calls it, and tries for ever if it cannot. A thread
  // also has a stack and a heap of its own.
  constexpr double kBytesPerThread = 2.2e8;
  const double lacking = kBytesPerThread * threads - address_space_left();
  if (lacking <= 0) return;
  throw InputError(fmt::format(
      "the limit on this process's memory (ulimit -v or -d) is {:.0f} MB too low for {} thread(s). "
      "Raise it{}",
      std::ceil(lacking / 1e6), threads, threads > 1 ? ", or use fewer threads" : ""));
}

void require_memory(const Problem& problem, const char* key, double bytes) {
  const double usable = usable_memory();
  if (bytes <= usable) return;
  throw InputError(
      fmt::format("{}: solver.{}: this needs about {:.1f} GB of memory, but {} {:.1f} GB",
                  problem.file_name, key, bytes / 1e9,
                  usable < installed_memory() ? "the container, job or process is limited to"
                                              : "the machine has",
                  usable / 1e9));
}

}  // namespace biritz
