#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/ranks/ranks.h"
#include "engine/tensor.h"

namespace biritz::newton {
struct Matrix;
}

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

/// Device memory.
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

struct MatrixView {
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
  MatrixView left;
  MatrixView right;
  MatrixView result;
  bool add = false;
};

/// One queue of work on one device: a GPU in the product, an emulator in the tests. Every failure
/// is an exception.
class Runtime {
 public:
  using Work = std::function<void()>;
  using Sum = std::function<void(void* numbers, std::size_t count, DataType type)>;

  Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  virtual ~Runtime() = default;

  [[nodiscard]] virtual Limits limits() const = 0;

  /// Filled with zeros.
  virtual Memory allocate(std::size_t bytes) = 0;
  /// Between host and device, either way. Waits for the queue, and for the copy.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// Compiles and loads each source once. It may include the headers of kernels/cuda and math.
  virtual Kernel kernel(const std::string& source, const std::string& name, int threads,
                        int shared_bytes) = 0;
  /// Must precede the first `gemm`, `gemv`, `syrk` or `trsv`, and cannot be recorded.
  virtual void prepare_gemm() = 0;

  virtual void enqueue(const Launch& launch, std::span<const std::byte> arguments) = 0;
  virtual void gemm(const Gemm& product) = 0;

  /// Collective. Gives what enqueues a sum in place over the ranks' devices, or on all of them
  /// nothing, if those cannot be linked.
  virtual Sum link(const Ranks& /*ranks*/) { return nullptr; }

  /// Takes down what `work` enqueues instead of running it. Each call of the result enqueues that.
  virtual Work record(const Work& work) = 0;
  /// Runs `work` under this name in a profiler's timeline.
  virtual void annotate(const char* name, const Work& work) = 0;

  // The fp64 routines of these names in BLAS and LAPACK. Triangles are the lower ones.
  virtual void gemv(const newton::Matrix& matrix, const double* column, double* result,
                    bool add) = 0;
  virtual void syrk(const newton::Matrix& factor, const newton::Matrix& result, bool add) = 0;
  virtual void trsv(const newton::Matrix& triangle, double* column) = 0;
  /// Waits for the queue. False if a pivot is not positive, but a NaN may go unnoticed.
  virtual bool potrf(const newton::Matrix& matrix) = 0;

  template <class Arguments>
  void launch(const Launch& launch, const Arguments& arguments) {
    if (launch.blocks > 0) enqueue(launch, std::as_bytes(std::span(&arguments, 1)));
  }

  template <class T>
  Memory upload(const std::vector<T>& values) {
    Memory memory = allocate(values.size() * sizeof(T));
    copy(memory.get(), values.data(), values.size() * sizeof(T));
    return memory;
  }

  Memory upload(const std::vector<double>& values, DataType type) {
    if (type == DataType::fp64) return upload(values);
    return upload(std::vector<float>(values.begin(), values.end()));
  }

  template <class T>
  std::vector<T> download(const Memory& memory, std::size_t count) {
    std::vector<T> values(count);
    copy(values.data(), memory.get(), count * sizeof(T));
    return values;
  }
};

inline std::size_t size_of(DataType type) {
  return type == DataType::fp32 ? sizeof(float) : sizeof(double);
}

inline void* number_at(void* numbers, DataType type, std::size_t index) {
  return static_cast<std::byte*>(numbers) + index * size_of(type);
}

inline const char* name_in_source(DataType type) {
  return type == DataType::fp32 ? "float" : "double";
}

}  // namespace biritz::cuda
