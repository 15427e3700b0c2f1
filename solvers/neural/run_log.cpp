#include "solvers/neural/run_log.h"

namespace biritz {
namespace {

constexpr std::size_t kHistoryColumns = 4;
constexpr double kNoRel = -1;
constexpr double kMostThreads = 1e4;

Tensor history_tensor(const std::vector<HistoryRow>& history) {
  std::vector<double> numbers;
  for (const HistoryRow& row : history) {
    numbers.insert(numbers.end(), {static_cast<double>(row.step), row.seconds, row.loss,
                                   row.rel.value_or(kNoRel)});
  }
  return Tensor::from(numbers).reshaped({history.size(), kHistoryColumns});
}

std::vector<HistoryRow> read_history(const Archive& archive) {
  const std::vector<double> numbers =
      archive.numbers("history", {archive.at("history").size() / kHistoryColumns, kHistoryColumns});
  std::vector<HistoryRow> history;
  for (auto row = numbers.begin(); row != numbers.end(); row += kHistoryColumns) {
    history.push_back({.step = checked_count(row[0], "history"),
                       .seconds = row[1],
                       .loss = row[2],
                       .rel = row[3] == kNoRel ? std::nullopt : std::optional(row[3])});
  }
  return history;
}

}  // namespace

RunLog::RunLog(const SolveOptions& options) : options_(options) {
  if (const Archive* earlier = options.resume_from) {
    earlier_seconds_ = earlier->number("seconds");
    history_ = read_history(*earlier);
    // The bits of a CPU run depend on its threads, so it keeps them unless told otherwise. Ranks
    // get their part of the cores instead.
    if (options.threads == 0 && options.ranks.size() == 1) {
      options_.threads =
          static_cast<int>(checked_count(earlier->number("threads"), "threads", kMostThreads));
    }
  }
  options_.threads = options.ranks.threads(options_.threads);
}

double RunLog::tick() {
  elapsed_ = options_.ranks.of_first(watch_.seconds());
  return elapsed_;
}

bool RunLog::is_checkpoint_due() const {
  return elapsed_ - last_checkpoint_ >= options_.checkpoint_seconds;
}

void RunLog::save_checkpoint(Archive state) {
  last_checkpoint_ = elapsed_;
  if (!options_.on_checkpoint) return;
  state.set("seconds", seconds());
  state.set("threads", options_.ranks.size() == 1 ? options_.threads : 0);
  state.tensors["history"] = history_tensor(history_);
  options_.on_checkpoint(state);
}

bool RunLog::report(Progress progress) const {
  progress.seconds = seconds();
  return !options_.ranks.any(options_.on_progress && !options_.on_progress(progress));
}

void RunLog::complete(Result& result) const {
  result.threads = options_.threads;
  result.ranks = options_.ranks.size();
  result.seconds = seconds();
  result.history = history_;
}

}  // namespace biritz
