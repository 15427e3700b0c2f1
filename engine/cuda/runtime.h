#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/ranks/ranks.h"
#include "engine/tensor.h"

namespace biritz::cuda {

struct Limits {
  int architecture = 0;  ///< 90 for compute capability 9.0.
  int multiprocessors = 0;
  std::size_t shared_bytes = 0;  ///< The most that one block may have.
  /// What a step may use for its points. It decides how they are cut into chunks, and so the bits
  /// of a run: it must not depend on how much memory happens to be free.
  std::size_t workspace_bytes = 0;
  std::size_t memory_bytes = 0;  ///< All that the device has.
};

/// Device memory for records and packed bits. Plain numbers are in a `Tensor`.
using Memory = std::shared_ptr<void>;

struct Kernel {
  void* handle = nullptr;
  int threads = 0;
  int shared_bytes = 0;
};

struct Launch {
  Kernel kernel;
  long long blocks = 0;
  /// In a graph, may start before the previous kernel has ended. See `wait_for_previous_kernel`.
  bool overlap = false;
};

struct GemmOperand {
  void* numbers = nullptr;
  int row_stride = 0;  ///< As stored, in row-major order.
  bool transposed = false;
};

/// result (rows × columns) = left (rows × depth) · right (depth × columns), plus its old value if
/// `add`.
struct Gemm {
  DataType type = DataType::fp32;
  int rows = 0;
  int columns = 0;
  int depth = 0;
  GemmOperand left;
  GemmOperand right;
  GemmOperand result;
  bool add = false;
};

Limits limits_of(int device);

class Blas;
class Solver;

/// One queue of work on one GPU. Every failure is a DeviceFailure.
class Runtime {
 public:
  using Work = std::function<void()>;
  using Sum = std::function<void(void* numbers, std::size_t count, DataType type)>;

  explicit Runtime(int device) : Runtime(device, limits_of(device)) {}
  /// Keeps to these limits, which may be lower than the GPU's.
  Runtime(int device, const Limits& limits);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] Limits limits() const { return limits_; }

  /// Filled with zeros.
  Memory allocate(std::size_t bytes);
  [[nodiscard]] Tensor zeros(std::size_t count, DataType type = DataType::fp64) const {
    return {{count}, type, {Device::Kind::cuda, device_}};
  }
  /// Between host and device, either way. Waits for the queue, and for the copy.
  void copy(void* to, const void* from, std::size_t bytes);

  /// Compiles and loads each source once. It may include the headers of kernels/cuda and math.
  Kernel kernel(const std::string& source, const std::string& name, int threads, int shared_bytes);
  /// Must precede the first `gemm` or `blas`, and cannot be recorded.
  void prepare_gemm();

  void gemm(const Gemm& product);

  /// Collective. Gives what enqueues a sum in place over the ranks' devices, or on all of them
  /// nothing, if those cannot be linked.
  Sum link(const Ranks& ranks);

  /// Takes down what `work` enqueues instead of running it. Each call of the result enqueues that.
  Work record(const Work& work);
  /// Runs `work` under this name in a profiler's timeline.
  void annotate(const char* name, const Work& work);

  const Blas& blas();
  Solver& solver();

  template <class Arguments>
  void launch(const Launch& launch, const Arguments& arguments) {
    if (launch.blocks > 0) enqueue(launch, &arguments, sizeof arguments);
  }

  template <class T>
  Memory upload(const std::vector<T>& values) {
    Memory memory = allocate(values.size() * sizeof(T));
    copy(memory.get(), static_cast<const void*>(values.data()), values.size() * sizeof(T));
    return memory;
  }

  [[nodiscard]] Tensor upload(const std::vector<double>& values, DataType type) const {
    return Tensor::from(values).to({Device::Kind::cuda, device_}, type);
  }

  template <class T>
  std::vector<T> download(const Memory& memory, std::size_t count) {
    std::vector<T> values(count);
    copy(values.data(), memory.get(), count * sizeof(T));
    return values;
  }

  /// Unlike `Tensor::to`, this waits for the queue.
  Tensor download(const Tensor& tensor);

 private:
  struct Queue;

  /// Makes the GPU that of the calling thread.
  Queue& selected();
  void enqueue(const Launch& launch, const void* arguments, std::size_t bytes);

  int device_;
  Limits limits_;
  std::unique_ptr<Queue> queue_;
};

/// Starts the GPU. Throws DeviceFailure if it is busy, or `survey` rules it out.
std::shared_ptr<Runtime> open_gpu(int device);

/// Into the cache, where `Runtime::kernel` finds them. It does not start the GPU.
void compile_side_by_side(const std::vector<std::string>& sources, int architecture);

inline void* number_at(void* numbers, DataType type, std::size_t index) {
  return static_cast<std::byte*>(numbers) + index * size_of(type);
}

inline const char* name_in_source(DataType type) {
  return type == DataType::fp32 ? "float" : "double";
}

}  // namespace biritz::cuda
