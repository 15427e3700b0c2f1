#include "apps/cli/helper_ranks.h"

#include <sstream>

#include "apps/cli/background_saver.h"
#include "apps/cli/signals.h"
#include "solvers/problem/reader.h"
#include "solvers/storage/safetensors.h"

namespace biritz::app {
namespace {

/// What the ranks' `SolveOptions` have in common.
struct SharedOptions {
  Device device;  ///< Rank 0's.
  int threads = 0;
  bool eager = false;
  bool as_in_paper = false;
};

struct Order {
  std::string problem;  ///< Empty to dismiss.
  std::string file_name;
  std::string checkpoint;  ///< Empty for a new run.
  std::string design;
  SharedOptions options;

  /// Rank 0 sends, and the others receive.
  void pass_on(const Ranks& ranks) {
    for (std::string* text : {&problem, &file_name, &checkpoint, &design}) ranks.broadcast(*text);
    options = ranks.of_first(options);
  }
};

void carry_out(const Order& order, const Ranks& ranks) {
  catch_stop_signals();
  const std::string request = to_string(order.options.device);
  SolveOptions options{.device = read_device(request, ranks.local_rank()),
                       .threads = order.options.threads,
                       .eager = order.options.eager,
                       .as_in_paper = order.options.as_in_paper,
                       .ranks = ranks,
                       .on_progress = until_signal,
                       .design = order.design};
  Archive state;
  if (!order.checkpoint.empty()) {
    std::istringstream bytes(order.checkpoint);
    state = decode_safetensors(bytes);
    options.resume_from = &state;
  }
  solve(read_problem(order.problem, order.file_name, {}, Doubts::keep), options);
}

}  // namespace

Result solve_on_ranks(const Problem& problem, const SolveOptions& given) {
  if (given.ranks.size() == 1) return solve(problem, given);
  BackgroundSaver saver(given.on_checkpoint, given.checkpoint_seconds);
  SolveOptions options = given;
  options.on_checkpoint = [&](const Archive& state) { saver.offer(state); };
  options.checkpoint_seconds = 0;

  const Archive* state = options.resume_from;
  Order{.problem = problem.text,
        .file_name = problem.file_name,
        .checkpoint = state != nullptr ? encode_safetensors(state->tensors, state->metadata) : "",
        .design = options.design,
        .options = {options.device, options.threads, options.eager, options.as_in_paper}}
      .pass_on(options.ranks);
  return solve(problem, options);
}

void help_first_rank(const Ranks& ranks) {
  Order order;
  for (order.pass_on(ranks); !order.problem.empty(); order.pass_on(ranks)) {
    carry_out(order, ranks);
  }
}

void dismiss_helpers(const Ranks& ranks) { Order{}.pass_on(ranks); }

}  // namespace biritz::app
