#include "engine/cuda/device/nccl_link.h"

// NCCL is no part of the toolkit.
#if __has_include(<nccl.h>)
#include <fmt/format.h>
#include <nccl.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "engine/cuda/device/driver.h"
#include "engine/error.h"
#include "engine/machine/device_policy.h"

namespace biritz::cuda {
namespace {

/// The first whose sums can be recorded in a graph.
constexpr int kOldestNccl = NCCL_VERSION(2, 9, 0);

const Library& nccl() {
  static const Library kLibrary(fmt::format("libnccl.so.{}", NCCL_MAJOR));
  return kLibrary;
}

void check_nccl(ncclResult_t status) {
  if (status == ncclSuccess) return;
  throw DeviceFailure(fmt::format("NCCL failed: {}. NCCL_DEBUG=WARN makes it say more",
                                  BIRITZ_IMPORT(nccl(), ncclGetErrorString)(status)));
}

void require_nccl() {
  const char* const wanted = std::getenv("BIRITZ_NCCL");
  if (wanted != nullptr && std::string(wanted) == "0") throw DeviceFailure("NCCL is turned off");
  int version = 0;
  check_nccl(BIRITZ_IMPORT(nccl(), ncclGetVersion)(&version));
  if (version < kOldestNccl) throw DeviceFailure("NCCL is too old");
}

void enqueue_sum(ncclComm_t communicator, void* numbers, std::size_t count, DataType type,
                 CUstream stream) {
  check_nccl(BIRITZ_IMPORT(nccl(), ncclAllReduce)(
      numbers, numbers, count, type == DataType::fp32 ? ncclFloat32 : ncclFloat64, ncclSum,
      communicator, stream));
}

/// Null on every rank if NCCL cannot serve one of them. It refuses two ranks on one GPU, and it
/// needs more shared memory than Docker gives by default.
ncclComm_t make_communicator(const Ranks& ranks, int device, CUstream stream,
                             std::vector<std::string> gpus) {
  std::ranges::sort(gpus);
  if (std::ranges::adjacent_find(gpus) != gpus.end()) return nullptr;
  const Context context(device);
  const Memory trial = context.allocate(sizeof(double));
  ncclComm_t communicator = nullptr;
  try {
    ncclUniqueId id{};
    together(ranks, [&] {
      require_nccl();
      if (ranks.rank() == 0) check_nccl(BIRITZ_IMPORT(nccl(), ncclGetUniqueId)(&id));
    });
    id = ranks.of_first(id);
    together(ranks, [&] {
      ncclComm_t made = nullptr;
      check_nccl(BIRITZ_IMPORT(nccl(), ncclCommInitRank)(&made, ranks.size(), id, ranks.rank()));
      communicator = made;
    });
    // By default the ranks connect only for their first sum.
    together(ranks, [&] { enqueue_sum(communicator, trial.get(), 1, DataType::fp64, stream); });
  } catch (const DeviceFailure&) {
    if (communicator != nullptr) BIRITZ_IMPORT(nccl(), ncclCommAbort)(communicator);
    return nullptr;
  }
  check(BIRITZ_DRIVER(cuStreamSynchronize)(stream), "sum over the ranks");
  return communicator;
}

}  // namespace

Runtime::Sum link_with_nccl(const Ranks& ranks, int device, CUstream stream) {
  // Kept until the process ends: making one is slow, and destroying one waits for the other ranks,
  // which would keep a rank that has failed from saying so.
  static std::map<std::vector<std::string>, ncclComm_t> communicators;
  const std::vector<std::string> gpus = ranks.gather(uuid_of(device));
  if (!communicators.contains(gpus))
    communicators[gpus] = make_communicator(ranks, device, stream, gpus);
  if (communicators[gpus] == nullptr) return nullptr;

  return [stream, context = Context(device), communicator = communicators[gpus]](
             void* numbers, std::size_t count, DataType type) {
    context.select();
    enqueue_sum(communicator, numbers, count, type, stream);
  };
}

}  // namespace biritz::cuda

#else

biritz::cuda::Runtime::Sum biritz::cuda::link_with_nccl(const Ranks& /*ranks*/, int /*device*/,
                                                        CUstream /*stream*/) {
  return nullptr;
}

#endif
