#include "python/interpreter.h"

#include <nanobind/nanobind.h>

#include "engine/machine/parallel.h"

namespace biritz::python {
namespace {

// While another Python thread is busy, taking the lock costs 5 ms.
constexpr double kPollSeconds = 0.1;

}  // namespace

void Interpreter::run_unlocked(const std::function<void()>& work) {
  const nanobind::gil_scoped_release unlocked;
  const PollScope until_raised([this] {
    if (!poll()) std::rethrow_exception(raised_);
  });
  work();
  if (raised_) std::rethrow_exception(raised_);
}

bool Interpreter::poll() {
  if (since_poll_.seconds() >= kPollSeconds) {
    run_locked([] {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    });
    since_poll_ = {};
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
