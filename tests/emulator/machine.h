// A program that links the emulator, or runs under `emulate`, opens stand-ins in place of NVIDIA's
// libraries. It sees the machine that $BIRITZ_EMULATOR describes, or else one sound H100. A call
// that breaks a rule of CUDA ends the process, so that no fallback can hide it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/cuda/runtime.h"

namespace biritz::emulator {

constexpr cuda::Limits kH100{.architecture = 90,
                             .multiprocessors = 132,
                             .shared_bytes = 227 << 10,
                             .workspace_bytes = 1U << 30U,
                             .memory_bytes = std::size_t{80} << 30U};

/// Without NCCL's header, neither the engine nor the emulator has it.
bool has_nccl();

enum class Action : unsigned char {
  run,
  skip,  ///< Takes no time, but the last kernel of a step still advances the clock.
  idle,  ///< Does nothing at all.
};

struct KernelName {
  std::string source;
  std::string name;
};

struct KernelLaunch {
  const std::string& source;
  const std::string& name;
  int blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  const std::vector<std::byte>& arguments;
  Action action = Action::run;
};

struct Allocation {
  const void* address = nullptr;
  std::size_t bytes = 0;
};

struct Scene;

/// While it lives, all threads see the machine described (see docs/internals/testing.md).
class Machine {
 public:
  explicit Machine(const std::string& description = "");
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  /// Of a library's function, without its "_v2", or of a kernel.
  [[nodiscard]] int calls(const std::string& name) const;
  /// All that were looked up, whether or not they ran.
  [[nodiscard]] std::vector<KernelName> kernels() const;
  /// From the last compilation by the real NVRTC.
  [[nodiscard]] std::string ptx() const;

  /// The observer sees each launch when its turn has come, and may change its action.
  void on_launch(std::function<void(KernelLaunch&)> observer);

  [[nodiscard]] static std::vector<Allocation> allocations();
  [[nodiscard]] static std::vector<std::byte> read(const void* address, std::size_t bytes);

 private:
  std::unique_ptr<Scene> scene_;
  Scene* outer_ = nullptr;
};

}  // namespace biritz::emulator
