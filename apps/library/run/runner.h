#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "apps/library/output/report.h"
#include "apps/library/run/console.h"
#include "apps/library/run/options.h"
#include "apps/library/run/progress.h"
#include "apps/library/run/run_folder.h"
#include "solvers/problem/problem.h"
#include "solvers/solve.h"
#include "solvers/storage/model_file.h"

namespace biritz::app {

SolveOptions solve_options_for(const CommonOptions& common, const RunOptions& run,
                               Console& console);

/// One solve with its progress display, its checkpoints and its files.
class Runner {
 public:
  /// `solve`, or a function that also brings in other processes.
  using Solver = std::function<Result(const Problem&, const SolveOptions&)>;

  /// Without a folder it writes nothing. `method` is that of `file_name`. To resume, it loads the
  /// checkpoint if there is one.
  Runner(const Problem& problem, SolveOptions options, const RunFolder* folder,
         const std::string& method, bool resume, Console& console);

  /// See `biritz::compile_ahead`. It may be called from another thread, also during `run`.
  void compile_ahead() const;

  /// Solves, and saves the model. `once_started` is called at the first sign of progress, if any.
  Result run(ProgressDisplay& display, const Solver& solver,
             const std::function<void()>& once_started = nullptr);
  /// Also makes the report and writes the other files, unless it is interrupted or runs out of
  /// time.
  Report run_and_report(ProgressDisplay& display, const Solver& solver = solve);

 private:
  void write_files(Report& report, bool with_pictures) const;
  void keep(const Archive& state);
  void report_interruption(const Result& result) const;

  const Problem* problem_;
  SolveOptions options_;
  Console* console_;
  const RunFolder* folder_;
  std::filesystem::path model_path_;
  std::filesystem::path checkpoint_path_;
  Archive resumed_;
  bool has_checkpoint_ = false;
  bool has_state_ = false;          ///< Whether the checkpoint holds more than the problem.
  std::string checkpoint_failure_;  ///< Empty unless the latest checkpoint could not be written.
};

}  // namespace biritz::app
