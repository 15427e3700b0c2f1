#include "apps/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <new>

#include "apps/cli/commands/commands.h"
#include "apps/cli/helper_ranks.h"
#include "apps/library/run/console.h"
#include "engine/error.h"
#include "engine/ranks/world.h"
#include "solvers/fields/output_fields.h"
#include "solvers/formula/spelling.h"
#include "solvers/methods.h"

namespace biritz::app {
namespace {

constexpr const char* kExitStatuses =
    "Exit status: 0 solved; 2 bad input, nothing trained; 3 diverged or missed its tolerance;\n"
    "130 interrupted, with a checkpoint written; 1 anything else.";

/// Declares the commands and holds what the user gave them.
class CommandLine {
 public:
  explicit CommandLine(const Ranks& ranks) : common_{.ranks = ranks} {
    app_.set_version_flag("--version", "biritz " BIRITZ_VERSION);
    app_.footer(kExitStatuses);
    app_.require_subcommand(0, 1);
    // A script may put its own option after the user's.
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    add_reproduce();
    add_solve();
    add_check();
    add_eval();
    add_command("info", "Show the version, devices, SIMD target, threads and BLAS kernel",
                [this] { return run_info(common_); });
    add_selftest();
  }

  int run(std::vector<std::string> arguments) {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    try {
      app_.parse(arguments);
    } catch (const CLI::Success& help_or_version) {
      return app_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw InputError(std::string(error.what()) + "\nSee biritz " +
                       (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help");
    }
    if (app_.get_subcommands().empty()) throw InputError("a command is needed\n\n" + app_.help());
    common_.overrides.insert(common_.overrides.end(), settings_.begin(), settings_.end());
    return actions_.at(app_.get_subcommands().front())();
  }

 private:
  CLI::App* add_command(const std::string& name, const std::string& description,
                        std::function<int()> action) {
    CLI::App* command = app_.add_subcommand(name, description);
    actions_[command] = std::move(action);
    const auto common = [](CLI::Option* option) { return option->group("Common options"); };
    common(command->add_option("--device", common_.device, "auto (default), cpu or cuda[:N]"));
    common(command->add_option("--threads", common_.threads, "CPU threads (default: all cores)"))
        ->check(CLI::Range(0, kMostThreads).description(""));
    common(add_setting(command, "seed", "N", "Seed of the weights and the points"));
    common(command->add_option("--out", common_.out, "Folder for the files"))->type_name("DIR");
    common(command->add_flag("--json", common_.json, "Print one JSON value and nothing else"));
    common(command->add_flag("-q,--quiet", common_.quiet, "Show no progress and no notes"));
    return command;
  }

  /// An option that stands for the key of the same name in the problem's `solver` section.
  CLI::Option* add_setting(CLI::App* command, const std::string& key, const std::string& type,
                           const std::string& description) {
    const auto keep = [this, key](const std::string& value) {
      settings_.push_back("solver." + key + "=" + value);
    };
    return command->add_option_function<std::string>("--" + key, keep, description)
        ->type_name(type);
  }

  /// An option that may be repeated, with one argument each time.
  static CLI::Option* add_list(CLI::App* command, const std::string& name,
                               std::vector<std::string>& values, const std::string& description) {
    return command->add_option(name, values, description)->take_all()->allow_extra_args(false);
  }

  void add_problem_options(CLI::App* command) {
    add_setting(command, "steps", "N",
                "Run Adam's whole schedule in N steps, or at most N of Gauss-Newton");
    add_setting(command, "precision", "NAME", "auto (default), mixed, fp32 or fp64");
    add_list(command, "--set", common_.overrides, "Change a key of the problem; may be repeated")
        ->type_name("KEY=VALUE");
  }

  void add_problem_file(CLI::App* command) {
    command->add_option("PROBLEM", problem_path_, "A problem file (JSON)")->required();
    std::string names = "auto (default)";
    for (const std::string& name : names_of_methods()) names += ", " + name;
    add_setting(command, "method", "NAME", names);
    add_problem_options(command);
  }

  void add_run_options(CLI::App* command) {
    command->add_flag("--resume", run_.resume, "Continue from the checkpoint");
    command->add_option("--checkpoint-seconds", run_.checkpoint_seconds, "Time between checkpoints")
        ->check(CLI::Range(0.0, 1e9).description(""))
        ->capture_default_str();
    command->add_flag("--eager", run_.eager, "Launch each CUDA kernel by itself, for a profiler");
    command
        ->add_option("--design", run_.design, "Use only this CUDA design for Adam, such as layered")
        ->type_name("NAME");
  }

  void add_reproduce() {
    CLI::App* command = add_command("reproduce", "Run one of the paper's examples, and compare",
                                    [this] { return run_reproduce(reproduce_, run_, common_); });
    command->add_option("--example", reproduce_.example, "1, 2, 3 or 4")->type_name("N");
    add_list(command, "--method", reproduce_.methods,
             "drm, fdrm, cdnn, fcdnn or auto; may be repeated (default: the paper's four)")
        ->delimiter(',')
        ->type_name("NAME");
    add_problem_options(command);
    add_run_options(command);
  }

  void add_solve() {
    CLI::App* command = add_command("solve", "Solve a problem file",
                                    [this] { return run_solve(problem_path_, run_, common_); });
    add_problem_file(command);
    add_run_options(command);
  }

  void add_check() {
    add_problem_file(add_command("check", "Validate, describe and draw a problem, with no training",
                                 [this] { return run_check(problem_path_, common_); }));
  }

  void add_eval() {
    CLI::App* command = add_command("eval", "Evaluate a saved model at points or on a grid",
                                    [this] { return run_eval(eval_, common_); });
    command->add_option("MODEL", eval_.model, "A model.safetensors, or its folder")->required();
    CLI::Option* points =
        command->add_option("--points", eval_.points, "A CSV file, or - for standard input")
            ->type_name("FILE");
    command->add_option("--grid", eval_.grid, "N points along each side of the bounding box")
        ->type_name("N")
        ->check(CLI::Range(2, 100'000'000).description(""))
        ->excludes(points);
    add_list(command, "--at", eval_.at, "Hold an input at one value, such as t=0.5")
        ->delimiter(',')
        ->type_name("NAME=VALUE");
    command->add_option("--case", eval_.load_case, "One of a plate's load cases or combinations")
        ->type_name("NAME");
    const auto names = names_of_fields([](const OutputField&) { return true; });
    add_list(command, "--fields", eval_.fields,
             "The problem's fields (default), a formula of them such as u_xx, residual, or " +
                 in_words(names))
        ->type_name("A,B,...");
  }

  void add_selftest() {
    CLI::App* command =
        add_command("selftest", "Check and time every CPU and GPU path, for a bug report",
                    [this] { return run_selftest(selftest_, common_); });
    command->add_option("WORD", selftest_.words, "Only the paths with such a word in their names")
        ->take_all();
    command->add_flag("--quick", selftest_.quick, "Only the small cases, with no times");
  }

  CLI::App app_{"Solves plates, and differential equations that you type.", "biritz"};
  std::map<const CLI::App*, std::function<int()>> actions_;

  CommonOptions common_;
  std::vector<std::string> settings_;
  RunOptions run_;
  ReproduceOptions reproduce_;
  EvalOptions eval_;
  SelftestOptions selftest_;
  std::string problem_path_;
};

int run_on(const Ranks& ranks, std::vector<std::string> arguments) {
  // A rank that was given another command than rank 0 would silently not carry it out.
  std::string command = "biritz";
  for (const std::string& argument : arguments) command += " " + argument;
  ranks.require_same("command (for separate runs, set BIRITZ_MPI=0)", command);

  int status = kExitSuccess;
  if (ranks.rank() == 0) {
    status = CommandLine(ranks).run(std::move(arguments));
    dismiss_helpers(ranks);
  } else {
    help_first_rank(ranks);
  }
  leave_ranks();
  return status;
}

}  // namespace

int run_command_line(std::vector<std::string> arguments) {
  Ranks ranks;
  // Exiting with a failure's status ends the other ranks too.
  const auto fail = [&](int status, const std::string& message) {
    const std::string place = ranks.rank() > 0 ? "rank " + std::to_string(ranks.rank()) + ": " : "";
    Console().warn("error: " + place + message);
    return status;
  };
  try {
    ranks = join_ranks();
    return run_on(ranks, std::move(arguments));
  } catch (const InputError& error) {
    return fail(kExitBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kExitFailure, "out of memory");
  } catch (const std::exception& error) {
    return fail(kExitFailure, error.what());
  }
}

}  // namespace biritz::app
