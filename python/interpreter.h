#pragma once

#include <exception>
#include <functional>

#include "engine/machine/stopwatch.h"

namespace biritz::python {

/// The way back into Python for work that runs without the interpreter's lock. What Python raises
/// meanwhile, such as KeyboardInterrupt, waits here, so that the work can end in good order.
class Interpreter {
 public:
  /// Runs `work` without the lock, and throws what Python raises: at a `stop_point` that no `Run`
  /// guards, or else at the end.
  void run_unlocked(const std::function<void()>& work);

  /// Lets Python handle its signals, and returns whether the work should go on. Calls may be
  /// frequent, but must come from the thread that made this object.
  bool poll();

  /// Runs `call` with the lock. It never throws.
  void run_locked(const std::function<void()>& call);

 private:
  Stopwatch since_poll_;
  std::exception_ptr raised_;
};

}  // namespace biritz::python
