#pragma once

// What Biritz asks of MPI. Each MPI has a binary interface of its own, so mpi_plugin.cpp is
// compiled once for each, and nothing else includes mpi.h. A failed call ends the whole job with
// MPI's own message.
namespace biritz::mpi {

struct Membership {
  int rank;
  int size;
};

/// `start` comes first. Numbers are summed in place, with the same bits on every rank.
struct Interface {
  /// Returns false if the program had started MPI itself.
  bool (*start)();
  void (*finish)();
  /// Ends every rank, and has the launcher exit with this status.
  void (*abort_job)(int status);

  Membership (*in_job)();
  Membership (*on_machine)();
  /// `all` gets `bytes` from each rank on this machine.
  void (*gather_on_machine)(const void* own, void* all, int bytes);

  void (*sum_floats)(float* numbers, int count);
  void (*sum_doubles)(double* numbers, int count);
  void (*broadcast)(void* bytes, int count, int from);

  void (*enter_barrier)();
  bool (*have_all_entered)();
};

}  // namespace biritz::mpi

/// The number rises with each change to `Interface`, so that an older plugin is refused.
#define BIRITZ_MPI_ENTRY_POINT "biritz_mpi_interface_1"
extern "C" const biritz::mpi::Interface* biritz_mpi_interface_1();
