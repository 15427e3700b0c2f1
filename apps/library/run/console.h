#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>

namespace biritz::app {

/// The program's talk on standard error. A closed terminal or pipe never stops a run.
class Console {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Console(bool quiet = false);
  /// Talks to `sink`, which must not throw, in place of standard error.
  Console(bool quiet, bool is_terminal, Sink sink);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_status(); }

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }

  /// A line that --quiet leaves out.
  void note(std::string_view line);
  /// The same, unless this process has shown it before, as in a sweep of many solves.
  void note_once(const std::string& line);
  /// A line that is always shown.
  void warn(std::string_view line);
  /// On a terminal, a line that the next one replaces. Elsewhere a note.
  void status(std::string_view line);
  void clear_status();

 private:
  bool quiet_;
  bool is_terminal_;
  Sink emit_;
  std::atomic<bool> status_shown_ = false;  ///< A warning may come from another thread.
};

/// Writes to standard output. Throws std::system_error if that fails.
void print_output(std::string_view text);

/// Such as "0.21 s", "42 s", "3.5 min" or "1.2 h".
std::string format_duration(double seconds);

}  // namespace biritz::app
