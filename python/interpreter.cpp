#include "python/interpreter.h"

#include <nanobind/nanobind.h>

namespace biritz::python {
namespace {

// While another Python thread is busy, taking the lock costs 5 ms.
constexpr std::chrono::milliseconds kPollInterval{100};

}  // namespace

void Interpreter::run_unlocked(const std::function<void()>& work) {
  {
    const nanobind::gil_scoped_release unlocked;
    work();
  }
  if (raised_) std::rethrow_exception(raised_);
}

bool Interpreter::poll() {
  if (std::chrono::steady_clock::now() - last_poll_ >= kPollInterval) {
    run_locked([] {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    });
    last_poll_ = std::chrono::steady_clock::now();
  }
  return !raised_;
}

void Interpreter::run_locked(const std::function<void()>& call) {
  const nanobind::gil_scoped_acquire locked;
  if (!locked) return;  // Python is shutting down around a daemon thread.
  try {
    call();
  } catch (const std::exception&) {
    if (!raised_) raised_ = std::current_exception();
  }
}

}  // namespace biritz::python
