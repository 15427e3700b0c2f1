#pragma once

#include <cstddef>
#include <functional>

#include "engine/machine/stopwatch.h"

namespace biritz {

/// While it lives, this thread calls `poll` from its stop points, some times a second. What that
/// throws ends the work, on the helping threads too. A null `poll` lets the work run to its end.
class PollScope {
 public:
  explicit PollScope(std::function<void()> poll);
  PollScope(const PollScope&) = delete;
  PollScope& operator=(const PollScope&) = delete;
  ~PollScope();

 private:
  friend void stop_point();

  std::function<void()> poll_;
  PollScope* outer_;
  Stopwatch since_poll_;
};

/// A place in long work, on any thread, where a `PollScope` may end it. Each job begins with one.
void stop_point();

/// Runs job(0) … job(count − 1), each once, on the calling thread and up to `threads` − 1 others.
/// Then it throws the failure of the lowest job that had one. `threads` is as in `resolve_threads`.
/// A job is inside a `ThreadScope` of 1, and no helping thread starts others.
///
/// No job waits for a particular thread. What a thread has not begun, because other programs hold
/// its core, the rest take over. So a busy machine gives about the speed of one thread.
void run_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& job);

/// The same, for jobs that need scratch memory. The second argument is less than both `count` and
/// the number of threads, and no two jobs have the same one at the same time.
void run_in_parallel(std::size_t count, int threads,
                     const std::function<void(std::size_t, int)>& job);

/// One job for every `size` of `count` items, which gets the first item and their number.
void run_in_blocks(std::size_t count, std::size_t size, int threads,
                   const std::function<void(std::size_t, std::size_t)>& job);

}  // namespace biritz
