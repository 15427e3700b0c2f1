#include "engine/cuda/device/gpu_runtime.h"

#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "engine/cuda/cuda.h"
#include "engine/cuda/device/blas.h"
#include "engine/cuda/device/compiler.h"
#include "engine/cuda/device/library.h"
#include "engine/cuda/device/nccl_link.h"
#include "engine/cuda/device/solver.h"
#include "engine/cuda/device/status.h"

namespace biritz::cuda {
namespace {

constexpr std::size_t kMostWorkspaceBytes = 1U << 30U;
/// Graphs take down overlapping launches from CUDA 12.3 on.
constexpr int kFirstVersionWithOverlap = 12030;

/// Cubins are loaded and launched through the driver, since the runtime can do so only from CUDA
/// 12.8 on. Both work on the primary context, which cudaSetDevice makes current.
const Library& driver() {
  static const Library kLibrary("libcuda.so.1");
  return kLibrary;
}

void check(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  const bool known = BIRITZ_IMPORT(driver(), cuGetErrorString)(status, &reason) == CUDA_SUCCESS;
  throw std::runtime_error(
      fmt::format("CUDA could not {}: {}", action, known ? reason : "unknown error"));
}

using cuda::check;

bool can_overlap(int device) {
  int version = 0;
  check(cudaDriverGetVersion(&version), "tell the driver's version");
  return architecture_of(device) >= 90 &&
         std::min(version, CUDART_VERSION) >= kFirstVersionWithOverlap;
}

class GpuRuntime final : public Runtime {
 public:
  GpuRuntime(int device, const Limits& limits)
      : device_(device), limits_(limits), can_overlap_(can_overlap(device)) {
    select();
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_ = {stream, cudaStreamDestroy};
  }

  ~GpuRuntime() override {
    // The members go next, and need their device. A failure here has nobody left to be told.
    cudaSetDevice(device_);
    cudaStreamSynchronize(stream_.get());
  }

  [[nodiscard]] Limits limits() const override { return limits_; }

  Memory allocate(std::size_t bytes) override { return {cuda::allocate(device_, bytes), release}; }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    select();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()),
          "finish its kernels and copy");
    check(cudaStreamSynchronize(stream_.get()), "finish its kernels and copy");
  }

  Kernel kernel(const std::string& source, const std::string& name, int threads,
                int shared_bytes) override {
    select();
    CUfunction function = nullptr;
    check(BIRITZ_IMPORT(driver(), cuModuleGetFunction)(&function, module_for(source), name.c_str()),
          "find a kernel");
    if (shared_bytes > 0) {
      check(BIRITZ_IMPORT(driver(), cuFuncSetAttribute)(
                function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
            "give a kernel its shared memory");
    }
    return {function, threads, shared_bytes};
  }

  void prepare_gemm() override {
    select();
    if (!blas_) blas_.emplace(*this, stream_.get());
  }

  void enqueue(const Launch& launch, std::span<const std::byte> arguments) override {
    static const auto kLaunch = BIRITZ_IMPORT(driver(), cuLaunchKernelEx);
    select();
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
        .hStream = stream_.get(),
        .attrs = &overlap,
        .numAttrs = launch.overlap && can_overlap_ && is_recording() ? 1U : 0U};
    // The driver copies the one argument before it returns.
    void* argument = const_cast<std::byte*>(arguments.data());
    check(kLaunch(&config, static_cast<CUfunction>(launch.kernel.handle), &argument, nullptr),
          "launch a kernel");
  }

  void gemm(const Gemm& product) override {
    select();
    blas_.value().gemm(product);
  }

  Sum link(const Ranks& ranks) override { return link_with_nccl(ranks, device_, stream_.get()); }

  Work record(const Work& work) override {
    select();
    // Relaxed, since cuBLAS may load its kernels on their first use.
    check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeRelaxed), "begin a graph");
    cudaGraph_t captured = nullptr;
    try {
      work();
    } catch (...) {
      if (cudaStreamEndCapture(stream_.get(), &captured) == cudaSuccess) cudaGraphDestroy(captured);
      throw;
    }
    check(cudaStreamEndCapture(stream_.get(), &captured), "record a graph");
    const std::shared_ptr<CUgraph_st> graph(captured, cudaGraphDestroy);
    cudaGraphExec_t instance = nullptr;
    check(cudaGraphInstantiateWithFlags(&instance, captured, 0), "prepare a graph");
    return [this, owner = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
      select();
      check(cudaGraphLaunch(owner.get(), stream_.get()), "launch a graph");
    };
  }

  void annotate(const char* name, const Work& work) override {
    nvtxRangePushA(name);
    const std::shared_ptr<void> range(nullptr, [](void*) { nvtxRangePop(); });
    work();
  }

  void gemv(const newton::Matrix& matrix, const double* column, double* result, bool add) override {
    select();
    blas_.value().gemv(matrix, column, result, add);
  }

  void syrk(const newton::Matrix& factor, const newton::Matrix& result, bool add) override {
    select();
    blas_.value().syrk(factor, result, add);
  }

  void trsv(const newton::Matrix& triangle, double* column) override {
    select();
    blas_.value().trsv(triangle, column);
  }

  bool potrf(const newton::Matrix& matrix) override { return solver().potrf(matrix); }

  Solver& solver() {
    select();
    return solver_ ? *solver_ : solver_.emplace(*this, stream_.get());
  }

 private:
  /// The current device belongs to the calling thread, which may also use other devices.
  void select() const { check(cudaSetDevice(device_), "use the GPU"); }

  [[nodiscard]] bool is_recording() const {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream_.get(), &status), "query a stream");
    return status == cudaStreamCaptureStatusActive;
  }

  CUmodule module_for(const std::string& source) {
    auto found = modules_.find(source);
    if (found == modules_.end()) {
      Module module{.cubin = compile_cached(source, limits_.architecture)};
      CUmodule handle = nullptr;
      check(BIRITZ_IMPORT(driver(), cuModuleLoadData)(&handle, module.cubin.data()),
            "load the kernels");
      module.handle = {handle, BIRITZ_IMPORT(driver(), cuModuleUnload)};
      found = modules_.emplace(source, std::move(module)).first;
    }
    return found->second.handle.get();
  }

  struct Module {
    std::string cubin;  ///< Kept, since the driver loads kernels lazily.
    std::shared_ptr<CUmod_st> handle;
  };

  int device_;
  Limits limits_;
  bool can_overlap_;
  std::shared_ptr<CUstream_st> stream_;
  std::map<std::string, Module> modules_;
  std::optional<Blas> blas_;
  std::optional<Solver> solver_;
};

}  // namespace

Limits limits_of(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describe the GPU");
  return {.architecture = architecture_of(device),
          .multiprocessors = properties.multiProcessorCount,
          .shared_bytes = properties.sharedMemPerBlockOptin,
          .workspace_bytes = std::min(kMostWorkspaceBytes, properties.totalGlobalMem / 4),
          .memory_bytes = properties.totalGlobalMem};
}

std::shared_ptr<Runtime> make_gpu_runtime(int device, const Limits& limits) {
  return std::make_shared<GpuRuntime>(device, limits);
}

bool factorize_qr(int device, int rows, int columns, double* matrix) {
  const std::size_t count = static_cast<std::size_t>(rows) * columns;
  const std::size_t bytes = count * sizeof(double);
  GpuRuntime runtime(device, limits_of(device));
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &all_bytes), "describe the GPU");
  // This interface counts in 32 bits. Its workspace is allowed as much again as the matrix.
  if (count > std::numeric_limits<int>::max() || 2 * bytes > free_bytes) return false;

  const Memory entries = runtime.allocate(bytes);
  runtime.copy(entries.get(), matrix, bytes);
  runtime.solver().geqrf({static_cast<double*>(entries.get()), rows, columns, rows});
  runtime.copy(matrix, entries.get(), bytes);
  return true;
}

}  // namespace biritz::cuda
