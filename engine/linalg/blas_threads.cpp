#include "engine/linalg/blas_threads.h"

#include <cblas.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace biritz {
namespace {

/// Gives this thread another limit, or none for 0, and returns the one that it had.
int exchange_blas_limit(int threads) {
  if (openblas_get_parallel() != OPENBLAS_THREAD) return 0;
  static std::mutex mutex;
  static std::map<std::thread::id, int> limits;
  static int unlimited = 0;
  const std::scoped_lock lock(mutex);
  if (limits.empty()) unlimited = openblas_get_num_threads();
  const int before = std::exchange(limits[std::this_thread::get_id()], threads);
  if (threads == 0) limits.erase(std::this_thread::get_id());
  const auto least = std::ranges::min_element(limits, {}, &decltype(limits)::value_type::second);
  openblas_set_num_threads(limits.empty() ? unlimited : least->second);
  return before;
}

}  // namespace

BlasThreads::BlasThreads(int threads) : outer_(exchange_blas_limit(threads)) {}

BlasThreads::~BlasThreads() { exchange_blas_limit(outer_); }

}  // namespace biritz
