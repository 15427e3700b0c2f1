// To serve an MPI that the program was not built for:
//
//   mpicxx -shared -fPIC -I. engine/ranks/plugin/mpi_plugin.cpp -o plugin.so

// Without the C++ bindings, which need a library more.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include "engine/ranks/plugin/interface.h"

namespace biritz::mpi {
namespace {

/// Communicators of our own keep these messages apart from the program's.
MPI_Comm job;
MPI_Comm machine;
MPI_Request barrier;

Membership position_in(MPI_Comm communicator) {
  Membership position{};
  MPI_Comm_rank(communicator, &position.rank);
  MPI_Comm_size(communicator, &position.size);
  return position;
}

bool start() {
  int was_started = 0;
  MPI_Initialized(&was_started);
  int thread_level = 0;
  if (was_started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level);
  MPI_Comm_dup(MPI_COMM_WORLD, &job);
  // No result is checked here, whatever the program chose for its own calls.
  MPI_Comm_set_errhandler(job, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_split_type(job, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  return was_started == 0;
}

void finish() {
  MPI_Comm_free(&machine);
  MPI_Comm_free(&job);
  MPI_Finalize();
}

void abort_job(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

Membership in_job() { return position_in(job); }
Membership on_machine() { return position_in(machine); }

void gather_on_machine(const void* own, void* all, int bytes) {
  MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, machine);
}

void sum_floats(float* numbers, int count) {
  MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_FLOAT, MPI_SUM, job);
}

void sum_doubles(double* numbers, int count) {
  MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_DOUBLE, MPI_SUM, job);
}

void broadcast(void* bytes, int count, int from) { MPI_Bcast(bytes, count, MPI_BYTE, from, job); }

void enter_barrier() { MPI_Ibarrier(job, &barrier); }

bool have_all_entered() {
  int done = 0;
  MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

}  // namespace
}  // namespace biritz::mpi

const biritz::mpi::Interface* biritz_mpi_interface_1() {
  using namespace biritz::mpi;
  static const Interface kInterface{.start = start,
                                    .finish = finish,
                                    .abort_job = abort_job,
                                    .in_job = in_job,
                                    .on_machine = on_machine,
                                    .gather_on_machine = gather_on_machine,
                                    .sum_floats = sum_floats,
                                    .sum_doubles = sum_doubles,
                                    .broadcast = broadcast,
                                    .enter_barrier = enter_barrier,
                                    .have_all_entered = have_all_entered};
  return &kInterface;
}
