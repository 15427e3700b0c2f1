#pragma once

#include <string>
#include <vector>

#include "engine/ranks/ranks.h"

namespace biritz::app {

constexpr int kMostThreads = 1024;

/// What every command accepts.
struct CommonOptions {
  std::string device = "auto";
  int threads = 0;
  std::string out;
  bool json = false;
  bool quiet = false;
  /// --set, and then the options that stand for a key of the problem, such as --seed.
  std::vector<std::string> overrides;
  Ranks ranks;  ///< This process is the first of them.
};

/// What `solve` and `reproduce` accept.
struct RunOptions {
  bool resume = false;
  bool eager = false;
  double checkpoint_seconds = 30;
  std::string design;
};

}  // namespace biritz::app
