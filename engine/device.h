#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/linalg/blas_threads.h"

namespace biritz {

struct Device {
  enum class Kind : unsigned char { cpu, cuda, automatic };

  Kind kind = Kind::cpu;
  int index = 0;

  bool operator==(const Device&) const = default;
};

/// For an optimiser or a solve: a GPU where one is faster and works, and otherwise the CPU.
constexpr Device kAutomaticDevice{Device::Kind::automatic};

/// Hears why work does not run, or no longer runs, on the best design of the first GPU.
using Notify = std::function<void(const std::string&)>;

/// "cpu", "cuda" or "auto".
const char* name_of(Device::Kind kind);
/// "cpu", "cuda:N" or "auto".
std::string to_string(Device device);

struct DeviceChoice {
  Device device;
  std::string note;  ///< Why `auto` fell back to the CPU, if it did.
};

/// Reads "auto", "cpu", "cuda" or "cuda:N", and settles on the CPU or on one GPU for good. Throws
/// InputError, with the reason, for a GPU that cannot be used. The ranks on one machine take its
/// usable GPUs in turn, from the one requested.
DeviceChoice choose_device(const std::string& request, int local_rank = 0);
/// The same, but "auto" gives `kAutomaticDevice`, without a look at the GPUs.
Device read_device(const std::string& request, int local_rank = 0);

/// The arithmetic of a training step.
enum class Precision : unsigned char {
  automatic,  ///< `mixed` where fused CUDA kernels serve the loss, otherwise fp32.
  mixed,      ///< Split fp16 operands on tensor cores, with fp32 sums and weights. CUDA only.
  fp32,
  fp64,
};

/// As in a problem file.
const char* name_of(Precision precision);

/// The CUDA designs, which `TrainingOptions::design` may name.
std::vector<std::string> design_names();
/// Throws InputError unless it is one of those, or empty.
void check_design_name(const std::string& name);

/// The CPU threads to use for a request of `threads`, where 0 means a `ThreadScope`'s or all cores.
int resolve_threads(int threads);

/// Sets the threads of `run_in_parallel` and the most of OpenBLAS while it lives.
class ThreadScope {
 public:
  explicit ThreadScope(int threads);
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  ~ThreadScope();

 private:
  int before_;
  BlasThreads blas_;
};

/// The instruction set that the CPU kernels run on this machine, such as "AVX2".
std::string simd_target();

}  // namespace biritz
