#pragma once

#include <algorithm>
#include <any>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/run/run.h"

namespace biritz {

class JsonField;
class ValueReader;

/// A method that needs no optimiser passes for this one.
inline constexpr const char* kDefaultOptimizer = "adam";

/// One way to solve a problem: a row of the table in solvers/methods.cpp.
struct Method {
  std::string name;
  std::string optimizer;  ///< Empty for a method that needs none.
  /// The one that a file means if it gives the name alone.
  std::string usual_optimizer = kDefaultOptimizer;
  Wording wording;

  /// The keys of `solver` that it heeds, beside "method", "tolerance", "max_seconds" and "seed".
  std::vector<std::string> settings;
  /// Reads those that `SolverSettings` has no member for, into a struct for `SolverSettings::own`.
  std::function<std::any(const JsonField& solver, ValueReader&, const SolverSettings&)>
      read_settings;

  /// Words that follow its name, such as "solves equations up to order 2". Empty if it can try.
  std::function<std::string(const Problem&)> why_not;
  /// Whether `auto` should prefer any later method that can try. The archive is the checkpoint to
  /// resume, or null. Optional.
  std::function<bool(const Problem&, const Archive*)> gives_way;
  /// Throws InputError, quickly, if a problem that it can try is too large or is ill posed.
  std::function<void(const Problem&, const SolveOptions&)> check;
  /// What it would begin with, for `check`. Optional.
  std::function<Choices(const Problem&)> choices;
  /// Fills in `Run::result`, and judges it. If Stopped passes through, what it has left there
  /// stands, as not converged.
  std::function<void(const Problem&, Run&)> run;
  /// See `biritz::compile_ahead`. Only a method that has CUDA designs has it.
  std::function<void(const Problem&, const SolveOptions&)> compile_ahead;

  std::string solution_kind;  ///< The "kind" in the archives of its solutions.
  std::function<std::shared_ptr<const Solution>(const Problem&, const Archive&)> restore;

  /// The keys in the problem's `solver` that it does not heed.
  [[nodiscard]] std::vector<std::string> ignored_settings(const Problem& problem) const {
    std::vector<std::string> keys = problem.solver.keys_for_methods;
    std::erase_if(keys, [&](const auto& key) { return std::ranges::count(settings, key) > 0; });
    return keys;
  }
};

}  // namespace biritz
