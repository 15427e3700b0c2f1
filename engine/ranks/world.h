#pragma once

#include "engine/ranks/ranks.h"

namespace biritz {

/// The processes that mpirun or srun started with this one. Without a launcher, or with
/// BIRITZ_MPI=0, it is alone and MPI is never loaded. Throws InputError if there are others that it
/// cannot reach, since they would all do the same work into the same files.
///
/// From then on a rank that exits with another status than 0 ends them all, as they would wait for
/// it for ever. A program that has started MPI itself remains in charge of ending it.
const Ranks& join_ranks();

/// Waits until every rank has left or has exited with status 0. After that this one's exit status
/// is its own affair, and its `Ranks` are of no more use.
void leave_ranks();

}  // namespace biritz
