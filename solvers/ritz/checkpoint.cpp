#include "solvers/ritz/checkpoint.h"

#include <fmt/core.h>

#include "engine/error.h"

namespace biritz {
namespace {

constexpr std::size_t kHistoryColumns = 4;
constexpr double kNoRel = -1;
constexpr double kMostSteps = 1e9;
constexpr double kMostThreads = 1e4;

Tensor scalar(double value) { return Tensor::from({&value, 1}); }

std::int64_t checked_count(double value, const char* name, double limit) {
  if (value < 0 || value > limit) throw InputError(fmt::format("its \"{}\" is out of range", name));
  return static_cast<std::int64_t>(value);
}

std::int64_t read_count(const Archive& archive, const char* name, double limit) {
  return checked_count(archive.numbers(name, {1}).front(), name, limit);
}

}  // namespace

Archive write_checkpoint(const TrainingState& state, const RunRecord& record) {
  std::vector<double> history;
  for (const HistoryRow& row : record.history) {
    history.insert(history.end(), {static_cast<double>(row.step), row.seconds, row.loss,
                                   row.rel.value_or(kNoRel)});
  }
  const auto copy = [](const Tensor& tensor) { return tensor.to({}, tensor.type()); };
  Archive archive{.metadata = {{"kind", "adam_checkpoint"}}};
  archive.tensors["parameters"] = copy(state.parameters);
  archive.tensors["first_moment"] = copy(state.first_moment);
  archive.tensors["second_moment"] = copy(state.second_moment);
  archive.tensors["adaptive"] = Tensor::from(state.adaptive);
  archive.tensors["step"] = scalar(static_cast<double>(state.step));
  archive.tensors["seconds"] = scalar(record.seconds);
  archive.tensors["threads"] = scalar(record.threads);
  archive.tensors["history"] =
      Tensor::from(history).reshaped({record.history.size(), kHistoryColumns});
  if (!record.mean_parameters.empty()) {
    archive.tensors["mean_parameters"] = Tensor::from(record.mean_parameters);
  }
  return archive;
}

TrainingState read_training_state(const Archive& archive) {
  const auto vector = [&](const char* name) {
    return archive.numbers(name, {archive.at(name).size()});
  };
  const auto tensor = [&](const char* name) {
    return Tensor::from(vector(name), archive.at(name).type());
  };
  return {.step = read_count(archive, "step", kMostSteps),
          .parameters = tensor("parameters"),
          .first_moment = tensor("first_moment"),
          .second_moment = tensor("second_moment"),
          .adaptive = vector("adaptive")};
}

RunRecord read_run_record(const Archive& archive) {
  RunRecord record{.seconds = archive.numbers("seconds", {1}).front(),
                   .threads = static_cast<int>(read_count(archive, "threads", kMostThreads))};
  const std::vector<double> history =
      archive.numbers("history", {archive.at("history").size() / kHistoryColumns, kHistoryColumns});
  for (auto row = history.begin(); row != history.end(); row += kHistoryColumns) {
    record.history.push_back({.step = checked_count(row[0], "history", kMostSteps),
                              .seconds = row[1],
                              .loss = row[2],
                              .rel = row[3] == kNoRel ? std::nullopt : std::optional(row[3])});
  }
  if (archive.tensors.contains("mean_parameters")) {
    record.mean_parameters = archive.numbers("mean_parameters", archive.at("parameters").shape());
  }
  return record;
}

}  // namespace biritz
