#include "engine/ranks/world.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "engine/error.h"
#include "engine/ranks/launch.h"
#include "engine/ranks/mpi_ranks.h"
#include "engine/ranks/plugins.h"

namespace biritz {
namespace {

/// Null unless we have started MPI and not yet finished it.
const mpi::Interface* mpi_to_finish = nullptr;

void end_with_process(int status, void* /*context*/) {
  if (status == 0 || mpi_to_finish == nullptr) return leave_ranks();
  std::fflush(nullptr);
  mpi_to_finish->abort_job(status);
}

Ranks connect_ranks(const mpi::LauncherSettings& launch) {
  const mpi::Interface& mpi = mpi::load_plugin(launch.families);
  if (mpi.start()) mpi_to_finish = &mpi;
  on_exit(end_with_process, nullptr);
  // Under a launcher that it does not know, MPI makes a job of each process.
  const int size = mpi.in_job().size;
  if (launch.is_count_exact ? size != launch.count : size < launch.count) {
    throw InputError(fmt::format("MPI sees {} of them.", size));
  }
  return size > 1 ? mpi::make_ranks(mpi) : Ranks();
}

Ranks find_ranks() {
  const std::optional<mpi::LauncherSettings> launch = mpi::find_launch();
  if (!launch) return {};
  try {
    return connect_ranks(*launch);
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "this is one of {} processes that were started together, but {}\nThe launcher and the "
        "plugin must belong to one MPI, and srun needs --mpi=pmix or --mpi=pmi2 to match it. For "
        "separate runs, set BIRITZ_MPI=0",
        launch->is_count_exact ? std::to_string(launch->count) : "the", error.what()));
  }
}

}  // namespace

const Ranks& join_ranks() {
  static const Ranks kWorld = find_ranks();
  return kWorld;
}

void leave_ranks() {
  if (const mpi::Interface* mpi = std::exchange(mpi_to_finish, nullptr)) mpi->finish();
}

}  // namespace biritz
