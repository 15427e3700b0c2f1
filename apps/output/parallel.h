#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "engine/device.h"

namespace biritz::app {

/// Runs job(0) … job(count − 1) on `threads` threads. Then it throws the first failure, if any.
inline void run_in_parallel(std::size_t count, int threads,
                            const std::function<void(std::size_t)>& job) {
  std::vector<std::exception_ptr> failures(count);
#pragma omp parallel for schedule(dynamic) num_threads(resolve_threads(threads))
  for (std::size_t i = 0; i < count; ++i) {
    try {
      job(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace biritz::app
