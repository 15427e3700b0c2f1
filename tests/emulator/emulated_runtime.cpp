#include "tests/emulator/emulated_runtime.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <new>
#include <optional>
#include <stdexcept>
#include <utility>

#include "tests/emulator/algebra.h"
#include "tests/emulator/device.h"
#include "tests/emulator/host_compiler.h"

namespace biritz::emulator {
namespace {

void require(bool condition, const char* rule) {
  if (!condition) throw std::logic_error(rule);
}

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Zeros, aligned for the widest access, that end where a page that may not be touched begins.
cuda::Memory guarded_memory(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t usable = round_up(bytes, page);
  void* const start =
      mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  char* const first = static_cast<char*>(start) + page;
  if (mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return {first + usable - round_up(bytes, 16), [=](void*) { munmap(start, usable + 2 * page); }};
}

template <class T>
void multiply(const cuda::Gemm& product) {
  const auto at = [](const cuda::MatrixView& view, std::size_t row, std::size_t column) -> T& {
    return static_cast<T*>(view.numbers)[view.transposed ? column * view.row_stride + row
                                                         : row * view.row_stride + column];
  };
  for (int row = 0; row < product.rows; ++row) {
    for (int column = 0; column < product.columns; ++column) {
      T sum = product.add ? at(product.result, row, column) : 0;
      for (int k = 0; k < product.depth; ++k) {
        sum += at(product.left, row, k) * at(product.right, k, column);
      }
      at(product.result, row, column) = sum;
    }
  }
}

bool has_valid_stride(const cuda::MatrixView& view, int rows, int columns) {
  return view.row_stride >= (view.transposed ? rows : columns);
}

/// It also holds the host code to the rules that CUDA and cuBLAS set.
class EmulatedRuntime final : public cuda::Runtime {
 public:
  EmulatedRuntime(const cuda::Limits& limits, bool linkable)
      : limits_(limits), linkable_(linkable) {}

  [[nodiscard]] cuda::Limits limits() const override { return limits_; }

  cuda::Memory allocate(std::size_t bytes) override {
    require(!recording_, "a graph cannot allocate");
    return guarded_memory(bytes);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    require(!recording_, "a graph cannot wait");
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  cuda::Kernel kernel(const std::string& source, const std::string& name, int threads,
                      int shared_bytes) override {
    require(std::cmp_less_equal(shared_bytes, limits_.shared_bytes), "too much shared memory");
    std::shared_ptr<void>& library = libraries_[source];
    if (!library) library = load_kernels(source);
    const auto* const bound =
        static_cast<const int*>(dlsym(library.get(), (name + "_threads").c_str()));
    require(bound != nullptr && *bound == threads, "there is no such kernel for this block size");
    return {dlsym(library.get(), name.c_str()), threads, shared_bytes};
  }

  void prepare_gemm() override { has_gemm_ = true; }

  void enqueue(const cuda::Launch& launch, std::span<const std::byte> arguments) override {
    require(arguments.size() <= 4096, "a kernel's arguments must fit 4 KB");
    submit([this, launch, bytes = std::vector(arguments.begin(), arguments.end())] {
      run(launch, bytes.data());
    });
  }

  void gemm(const cuda::Gemm& product) override {
    require(has_gemm_, "gemm was not prepared");
    require(has_valid_stride(product.left, product.rows, product.depth) &&
                has_valid_stride(product.right, product.depth, product.columns) &&
                has_valid_stride(product.result, product.rows, product.columns) &&
                !product.result.transposed,
            "cuBLAS would refuse these strides");
    submit([product] {
      (product.type == DataType::fp32 ? multiply<float> : multiply<double>)(product);
    });
  }

  /// As with NCCL, the sum can be recorded.
  Sum link(const Ranks& ranks) override {
    if (!linkable_) return nullptr;
    return [this, ranks](void* numbers, std::size_t count, DataType type) {
      submit([=] {
        if (type == DataType::fp32) return ranks.sum({static_cast<float*>(numbers), count});
        ranks.sum({static_cast<double*>(numbers), count});
      });
    };
  }

  Work record(const Work& work) override {
    recording_.emplace();
    work();
    return [graph = *std::exchange(recording_, std::nullopt)] {
      for (const Work& node : graph) node();
    };
  }

  void annotate(const char* /*name*/, const Work& work) override { work(); }

  void gemv(const newton::Matrix& matrix, const double* column, double* result, bool add) override {
    submit_blas({matrix}, [=] { emulator::gemv(matrix, column, result, add); });
  }

  void syrk(const newton::Matrix& factor, const newton::Matrix& result, bool add) override {
    submit_blas({factor, result}, [=] { emulator::syrk(factor, result, add); });
  }

  void trsv(const newton::Matrix& triangle, double* column) override {
    submit_blas({triangle}, [=] { emulator::trsv(triangle, column); });
  }

  bool potrf(const newton::Matrix& matrix) override {
    require(!recording_, "a graph cannot wait");
    return emulator::potrf(matrix);
  }

 private:
  void submit_blas(const std::vector<newton::Matrix>& matrices, const Work& work) {
    require(has_gemm_, "cuBLAS was not prepared");
    for (const newton::Matrix& matrix : matrices) {
      require(matrix.stride >= matrix.rows, "cuBLAS would refuse this stride");
    }
    submit(work);
  }

  void submit(const Work& work) {
    if (recording_) return recording_->push_back(work);
    work();
  }

  /// The order of the blocks and of their warps changes from launch to launch of each kernel, so
  /// that a result that depends on it differs between runs.
  void run(const cuda::Launch& launch, const void* arguments) {
    const bool reversed = launches_[launch.kernel.handle]++ % 2 == 1;
    const cuda::Memory shared = guarded_memory(launch.kernel.shared_bytes);
    for (long long turn = 0; turn < launch.blocks; ++turn) {
      run_block({.kernel = reinterpret_cast<void (*)(const void*)>(launch.kernel.handle),
                 .arguments = arguments,
                 .index = static_cast<int>(reversed ? launch.blocks - 1 - turn : turn),
                 .threads = launch.kernel.threads,
                 .shared = static_cast<char*>(shared.get()),
                 .shared_bytes = launch.kernel.shared_bytes,
                 .reversed = reversed});
    }
  }

  cuda::Limits limits_;
  bool linkable_;
  std::map<std::string, std::shared_ptr<void>> libraries_;
  std::map<void*, int> launches_;
  std::optional<std::vector<Work>> recording_;
  bool has_gemm_ = false;
};

}  // namespace

std::shared_ptr<cuda::Runtime> make_emulated_runtime(const cuda::Limits& limits, bool linkable) {
  return std::make_shared<EmulatedRuntime>(limits, linkable);
}

}  // namespace biritz::emulator
