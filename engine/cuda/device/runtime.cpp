#include "engine/cuda/runtime.h"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "engine/cuda/device/blas.h"
#include "engine/cuda/device/compiler.h"
#include "engine/cuda/device/driver.h"
#include "engine/cuda/device/nccl_link.h"
#include "engine/cuda/device/solver.h"
#include "engine/error.h"

namespace biritz::cuda {
namespace {

constexpr std::size_t kMostWorkspaceBytes = 1U << 30U;
/// Graphs take down overlapping launches from CUDA 12.3 on.
constexpr int kFirstVersionWithOverlap = 12030;

struct Module {
  std::string cubin;  ///< Kept, since the driver loads kernels lazily.
  std::shared_ptr<CUmod_st> handle;
};

}  // namespace

struct Runtime::Queue {
  explicit Queue(int device)
      : context(device),
        can_overlap(architecture_of(device) >= 90 && driver_version() >= kFirstVersionWithOverlap) {
    context.select();
    CUstream handle = nullptr;
    check(BIRITZ_DRIVER(cuStreamCreate)(&handle, CU_STREAM_NON_BLOCKING), "create a stream");
    stream = {handle, BIRITZ_DRIVER(cuStreamDestroy)};
  }

  Context context;
  bool can_overlap;
  bool is_recording = false;
  std::shared_ptr<CUstream_st> stream;
  std::map<std::string, Module> modules;
  std::optional<Blas> blas;
  std::optional<Solver> solver;
};

Limits limits_of(int device) {
  return {.architecture = architecture_of(device),
          .multiprocessors = attribute_of(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .shared_bytes = static_cast<std::size_t>(
              attribute_of(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
          .workspace_bytes = std::min(kMostWorkspaceBytes, memory_of(device) / 4),
          .memory_bytes = memory_of(device)};
}

Runtime::Runtime(int device, const Limits& limits)
    : device_(device), limits_(limits), queue_(std::make_unique<Queue>(device)) {}

Runtime::~Runtime() {
  // The members go next, and need their device. A failure here has nobody left to be told.
  try {
    BIRITZ_DRIVER(cuStreamSynchronize)(selected().stream.get());
  } catch (const DeviceFailure&) {  // NOLINT(bugprone-empty-catch)
  }
}

Runtime::Queue& Runtime::selected() {
  queue_->context.select();
  return *queue_;
}

Memory Runtime::allocate(std::size_t bytes) { return queue_->context.allocate(bytes); }

void Runtime::copy(void* to, const void* from, std::size_t bytes) {
  queue_->context.copy(to, from, bytes, queue_->stream.get());
}

Tensor Runtime::download(const Tensor& tensor) {
  Tensor host(tensor.shape(), tensor.type());
  copy(host.data(), tensor.data(), host.bytes());
  return host;
}

Kernel Runtime::kernel(const std::string& source, const std::string& name, int threads,
                       int shared_bytes) {
  Module& module = selected().modules[source];
  if (!module.handle) {
    module.cubin = compile_cached(source, limits_.architecture);
    CUmodule handle = nullptr;
    check(BIRITZ_DRIVER(cuModuleLoadData)(&handle, module.cubin.data()), "load the kernels");
    module.handle = {handle, BIRITZ_DRIVER(cuModuleUnload)};
  }
  CUfunction function = nullptr;
  check(BIRITZ_DRIVER(cuModuleGetFunction)(&function, module.handle.get(), name.c_str()),
        "find a kernel");
  if (shared_bytes > 0) {
    check(BIRITZ_DRIVER(cuFuncSetAttribute)(
              function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
          "give a kernel its shared memory");
  }
  return {function, threads, shared_bytes};
}

void Runtime::prepare_gemm() {
  Queue& queue = selected();
  if (!queue.blas) queue.blas.emplace(*this, queue.stream.get());
}

void Runtime::enqueue(const Launch& launch, const void* arguments, std::size_t bytes) {
  const Queue& queue = selected();
  CUlaunchAttribute overlap{};
  overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{
      .gridDimX = static_cast<unsigned>(launch.blocks),
      .gridDimY = 1,
      .gridDimZ = 1,
      .blockDimX = static_cast<unsigned>(launch.kernel.threads),
      .blockDimY = 1,
      .blockDimZ = 1,
      .sharedMemBytes = static_cast<unsigned>(launch.kernel.shared_bytes),
      .hStream = queue.stream.get(),
      .attrs = &overlap,
      .numAttrs = launch.overlap && queue.can_overlap && queue.is_recording ? 1U : 0U};
  // The driver copies the one argument before it returns.
  std::array<void*, 5> buffer{CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<void*>(arguments),
                              CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  check(BIRITZ_DRIVER(cuLaunchKernelEx)(&config, static_cast<CUfunction>(launch.kernel.handle),
                                        nullptr, buffer.data()),
        "launch a kernel");
}

void Runtime::gemm(const Gemm& product) { blas().gemm(product); }

Runtime::Sum Runtime::link(const Ranks& ranks) {
  return link_with_nccl(ranks, device_, queue_->stream.get());
}

Runtime::Work Runtime::record(const Work& work) {
  CUstream stream = selected().stream.get();
  // Relaxed, since cuBLAS may load its kernels on their first use.
  check(BIRITZ_DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_RELAXED),
        "begin a graph");
  queue_->is_recording = true;
  std::shared_ptr<CUgraph_st> graph;
  const auto end = [&] {
    queue_->is_recording = false;
    CUgraph captured = nullptr;
    const CUresult status = BIRITZ_DRIVER(cuStreamEndCapture)(stream, &captured);
    if (status == CUDA_SUCCESS) graph = {captured, BIRITZ_DRIVER(cuGraphDestroy)};
    return status;
  };
  try {
    work();
  } catch (...) {
    end();
    throw;
  }
  check(end(), "record a graph");
  CUgraphExec instance = nullptr;
  check(BIRITZ_DRIVER(cuGraphInstantiateWithFlags)(&instance, graph.get(), 0), "prepare a graph");
  const std::shared_ptr<CUgraphExec_st> owner(instance, BIRITZ_DRIVER(cuGraphExecDestroy));
  return [this, owner] {
    check(BIRITZ_DRIVER(cuGraphLaunch)(owner.get(), selected().stream.get()), "launch a graph");
  };
}

void Runtime::annotate(const char* name, const Work& work) {
  nvtxRangePushA(name);
  const std::shared_ptr<void> range(nullptr, [](void*) { nvtxRangePop(); });
  work();
}

const Blas& Runtime::blas() { return selected().blas.value(); }

Solver& Runtime::solver() {
  Queue& queue = selected();
  return queue.solver ? *queue.solver : queue.solver.emplace(*this, queue.stream.get());
}

}  // namespace biritz::cuda
