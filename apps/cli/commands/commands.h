#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/library/run/options.h"

namespace biritz::app {

// Each command returns its exit status, or throws.

constexpr int kExitSuccess = 0;
constexpr int kExitFailure = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitNotConverged = 3;

struct ReproduceOptions {
  int example = 0;
  std::vector<std::string> methods;  ///< Empty means the paper's four.
};

struct EvalOptions {
  std::string model;
  std::string points;  ///< A file, "-" for standard input, or empty for a grid.
  int grid = 0;
  std::optional<std::string> load_case;
  std::vector<std::string> at;      ///< Such as "t=0.5".
  std::vector<std::string> fields;  ///< Lists for `read_field_names`.
};

struct SelftestOptions {
  std::vector<std::string> words;  ///< Only the paths with one of these in their names, if any.
  bool quick = false;              ///< Without the full-size cases, and so without times.
};

int run_reproduce(const ReproduceOptions& options, const RunOptions& run,
                  const CommonOptions& common);
int run_solve(const std::string& problem_path, const RunOptions& run, const CommonOptions& common);
int run_check(const std::string& problem_path, const CommonOptions& common);
int run_eval(const EvalOptions& options, const CommonOptions& common);
int run_info(const CommonOptions& common);
int run_selftest(const SelftestOptions& options, const CommonOptions& common);

/// The lines that `info` prints.
std::string describe_machine(const CommonOptions& common);

}  // namespace biritz::app
