#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <thread>
#include <vector>

#include "apps/library/run/runner.h"

namespace biritz::app {

/// Compiles the GPU kernels of runs that are yet to come, in their order, on threads of its own.
/// Its end waits for the compilations in hand, and drops the rest.
class BackgroundCompiler {
 public:
  /// It leaves one of the `threads` to the run that trains, unless that is the only one.
  BackgroundCompiler(std::span<const Runner> runners, int threads)
      : runners_(runners), threads_(threads) {}

  /// Takes on this runner and all after it. Only the first call does anything.
  void start_from(std::size_t first);

 private:
  void work(const std::stop_token& end);

  std::span<const Runner> runners_;
  int threads_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<std::jthread> workers_;
};

}  // namespace biritz::app
