#pragma once

#include <cstddef>
#include <functional>

namespace biritz {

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
