#include "apps/library/run/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

namespace biritz::app {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
// A line that wrapped on a narrow terminal could not be replaced.
constexpr std::string_view kWrapOff = "\x1b[?7l";
constexpr std::string_view kWrapOn = "\x1b[?7h";

void to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Console::Console(bool quiet) : Console(quiet, isatty(STDERR_FILENO) != 0, to_stderr) {}

Console::Console(bool quiet, bool is_terminal, Sink sink)
    : quiet_(quiet), is_terminal_(is_terminal), emit_(std::move(sink)) {}

void Console::note(std::string_view line) {
  if (!quiet_) warn(line);
}

void Console::note_once(const std::string& line) {
  static std::mutex mutex;
  static std::set<std::string> shown;
  std::unique_lock lock(mutex);
  if (quiet_ || !shown.insert(line).second) return;
  lock.unlock();  // The sink may wait for another lock, such as Python's.
  warn(line);
}

void Console::warn(std::string_view line) {
  clear_status();
  emit_(fmt::format("{}\n", line));
}

void Console::status(std::string_view line) {
  if (!is_terminal_) {
    note(line);
  } else if (!quiet_) {
    emit_(fmt::format("{}{}{}{}", kEraseLine, kWrapOff, line, kWrapOn));
    status_shown_ = true;
  }
}

void Console::clear_status() {
  if (status_shown_) emit_(kEraseLine);
  status_shown_ = false;
}

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

std::string format_duration(double seconds) {
  if (seconds < 1) return fmt::format("{:.2f} s", seconds);
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 3600) return fmt::format("{:.1f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.1f} days", seconds / (24 * 3600));
}

}  // namespace biritz::app
