#include "apps/cli/signals.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>

namespace biritz::app {
namespace {

// A wrapper such as `timeout` sends its signal twice, and that must not count as asking again.
constexpr std::time_t kPatienceSeconds = 3;

std::atomic<std::time_t> first_request{0};

extern "C" void request_stop(int /*signal*/) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  if (!first_request.compare_exchange_strong(first, now) && now - first >= kPatienceSeconds) {
    std::_Exit(kExitInterrupted);
  }
}

}  // namespace

void catch_stop_signals() {
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  // The one that mpirun passes on without killing its ranks a second later.
  std::signal(SIGUSR1, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  // These two would kill the run. Ignored, they become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool stop_requested() { return first_request.load() != 0; }

}  // namespace biritz::app
