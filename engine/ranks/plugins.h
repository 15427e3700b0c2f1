#pragma once

#include <string_view>
#include <vector>

#include "engine/ranks/plugin/interface.h"

// The library carries a plugin for each family of MPI whose mpi.h the build found. So a program
// needs no MPI to start, and no file beside it to use one.
namespace biritz::mpi {

/// That of the first `likely` family which loads, unless BIRITZ_MPI_PLUGIN names a family or a
/// file, or the program is itself linked to an MPI. Throws InputError, with the reason for each.
const Interface& load_plugin(const std::vector<std::string_view>& likely);

}  // namespace biritz::mpi
