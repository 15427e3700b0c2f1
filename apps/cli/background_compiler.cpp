#include "apps/cli/background_compiler.h"

#include <algorithm>

namespace biritz::app {

void BackgroundCompiler::start_from(std::size_t first) {
  if (!workers_.empty()) return;
  next_ = first;
  const std::size_t spare = std::max(1, resolve_threads(threads_) - 1);
  while (workers_.size() < std::min(spare, runners_.size() - first)) {
    workers_.emplace_back([this](const std::stop_token& end) { work(end); });
  }
}

void BackgroundCompiler::work(const std::stop_token& end) {
  for (std::size_t i = next_++; i < runners_.size() && !end.stop_requested(); i = next_++) {
    runners_[i].compile_ahead();
  }
}

}  // namespace biritz::app
