#include "engine/ranks/launch.h"

#include <unistd.h>

#include <cstdlib>

namespace biritz::mpi {
namespace {

std::optional<int> number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  if (text == nullptr) return std::nullopt;
  char* end = nullptr;
  const auto number = static_cast<int>(std::strtol(text, &end, 10));
  return end == text ? std::nullopt : std::optional(number);
}

/// `srun -n 4 --pty bash` gives the first task a terminal and a session, and every command typed
/// there inherits the variables of a step of four. The shell puts each in a process group of its
/// own, whereas a program that srun starts, also through a script, stays in the task's.
bool is_typed_into_slurm_shell() {
  if (!number_in("SLURM_PTY_PORT") || number_in("SLURM_PROCID") > 0) return false;
  const pid_t task = number_in("SLURM_TASK_PID").value_or(-1);
  // The tasks of a later srun inherit the port too, but lead no session. A container hides the
  // task.
  const pid_t session = getsid(task);
  return (session == task || session < 0) && getpgrp() != task;
}

std::optional<LauncherSettings> innermost_launch() {
  if (const auto count = number_in("OMPI_COMM_WORLD_SIZE")) {
    return LauncherSettings{.count = *count, .families = {kOpenMpi}};
  }
  // MPICH's mpiexec shares PMI_SIZE with srun, but not this.
  if (!number_in("MPI_LOCALNRANKS") && is_typed_into_slurm_shell()) return std::nullopt;
  if (const auto count = number_in("PMI_SIZE")) {
    return LauncherSettings{.count = *count, .families = {kMpich, kOpenMpi}};
  }
  const std::optional<int> pmix_rank = number_in("PMIX_RANK");
  const auto families = pmix_rank ? std::vector{kOpenMpi, kMpich} : std::vector{kMpich, kOpenMpi};
  if (const auto count = number_in("SLURM_STEP_NUM_TASKS")) {
    return LauncherSettings{.count = *count, .families = families};
  }
  const std::optional<int> rank = pmix_rank ? pmix_rank : number_in("PMI_ID");
  if (!rank) return std::nullopt;
  return LauncherSettings{.count = *rank + 1, .is_count_exact = false, .families = families};
}

}  // namespace

std::optional<LauncherSettings> find_launch() {
  if (number_in("BIRITZ_MPI") == 0) return std::nullopt;
  std::optional<LauncherSettings> launch = innermost_launch();
  if (launch && launch->is_count_exact && launch->count <= 1) return std::nullopt;
  return launch;
}

}  // namespace biritz::mpi
