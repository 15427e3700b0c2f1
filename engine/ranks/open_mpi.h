#pragma once

#include <memory>

#include "engine/ranks/ranks.h"

// The little of Open MPI that is needed. The library is opened at run time, so a build needs none
// of it, and one program serves machines with and without it. A failed call ends the whole job with
// Open MPI's own message.
namespace biritz::mpi {

/// Loads the library, or throws InputError. Returns false if the program had started MPI itself.
bool start();
void finish();
/// Ends every rank, and has the launcher exit with this status.
void abort_job(int status);

Ranks::Place find_place();
std::shared_ptr<Ranks::Transport> make_transport();

}  // namespace biritz::mpi
