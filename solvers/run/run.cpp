#include "solvers/run/run.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace biritz {
namespace {

constexpr std::size_t kHistoryColumns = 4;
constexpr double kNoRel = -1;
constexpr double kMostThreads = 1e4;
/// How long after `max_seconds` work may take to come to an answer.
constexpr double kOvertimeSeconds = 1;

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

Run::Run(const SolveOptions& options, std::optional<double> limit)
    : max_seconds(limit.value_or(INFINITY)),
      options_(options),
      requested_threads_(options.threads) {
  if (const Archive* earlier = options.resume_from) {
    earlier_seconds_ = earlier->number("seconds");
    result.history = read_history(*earlier);
    // The bits of a CPU run depend on its threads, so it keeps them unless told otherwise. Ranks
    // get their part of the cores instead.
    if (options.threads == 0 && options.ranks.size() == 1) {
      requested_threads_ =
          static_cast<int>(checked_count(earlier->number("threads"), "threads", kMostThreads));
    }
  }
  result.threads = options_.threads = options.ranks.threads(requested_threads_);
  result.ranks = options.ranks.size();
  options_.on_note = [this, tell = options.on_note](const std::string& note) {
    if (std::ranges::count(result.notes, note) > 0) return;
    result.notes.push_back(note);
    if (tell) tell(note);
  };
}

bool Run::is_unwanted() {
  progress.seconds = seconds();
  return is_interrupted_ || (options_.on_progress && !options_.on_progress(progress));
}

void Run::stop() {
  // Ever less, so that all of it comes to a second.
  spared_until_ = watch_.seconds() + seconds_to_spare_;
  seconds_to_spare_ /= 2;
  throw Stopped{is_interrupted_};
}

void Run::poll(double needed_seconds) {
  if (watch_.seconds() - last_checkpoint_ >= options_.checkpoint_seconds) save_checkpoint();
  is_interrupted_ = options_.ranks.any(is_unwanted());
  if (is_interrupted_ || options_.ranks.of_first(seconds_left() <= needed_seconds)) stop();
}

void Run::poll_within_work() {
  // Ranks would not agree on where to stop.
  if (options_.ranks.size() > 1 || watch_.seconds() < spared_until_) return;
  is_interrupted_ = is_unwanted();
  if (is_interrupted_ || seconds_left() < -kOvertimeSeconds) stop();
}

bool Run::go_on_alone() {
  options_.threads = resolve_threads(requested_threads_);
  return std::exchange(options_.ranks, {}).rank() == 0;
}

void Run::record(const HistoryRow& row) {
  result.history.push_back(row);
  progress.last_test = row;
}

void Run::save_checkpoints_of(std::function<Archive()> state) {
  state_ = std::move(state);
  save_checkpoint();
}

void Run::end_checkpoints() {
  save_checkpoint();
  state_ = nullptr;
}

void Run::save_checkpoint() {
  last_checkpoint_ = watch_.seconds();
  if (!state_ || !options_.on_checkpoint) return;
  Archive state = state_();
  state.set("seconds", seconds());
  state.set("threads", options_.ranks.size() == 1 ? options_.threads : 0);
  state.tensors["history"] = history_tensor(result.history);
  options_.on_checkpoint(state);
}

void Stopped::cut_short(Result& result, const std::string& when) const {
  if (result.outcome == Outcome::converged) result.reason = cause() + (' ' + when);
  if (result.outcome == Outcome::converged || is_interrupted) result.outcome = outcome();
}

Result Run::finish() && {
  result.seconds = seconds();
  return std::move(result);
}

}  // namespace biritz
