#include "solvers/neural/residual/run_state.h"

#include <string>

#include "engine/error.h"

namespace biritz {
namespace {

void write_attempt(const Attempt& attempt, const std::string& prefix, Archive& archive) {
  archive.set(prefix + "index", attempt.index);
  archive.set(prefix + "start", static_cast<int>(attempt.start));
  archive.tensors[prefix + "widths"] =
      Tensor::from(std::vector<double>(attempt.widths.begin(), attempt.widths.end()));
  archive.tensors[prefix + "wave_numbers"] = Tensor::from(attempt.wave_numbers);
  archive.set(prefix + "interior_points", static_cast<double>(attempt.interior_points));
  archive.set(prefix + "boundary_points", static_cast<double>(attempt.boundary_points));
  archive.set(prefix + "boundary_weight", attempt.boundary_weight);
  archive.set(prefix + "least_remainder", attempt.least_remainder);
}

Attempt read_attempt(const Archive& archive, const std::string& prefix) {
  const auto count = [&](const char* name, double limit) {
    return checked_count(archive.number(prefix + name), prefix + name, limit);
  };
  constexpr double kMost = 1e8;
  Attempt attempt{.index = static_cast<int>(count("index", kMost)),
                  .start = static_cast<Attempt::Start>(
                      count("start", static_cast<int>(Attempt::Start::continued))),
                  .interior_points = count("interior_points", kMost),
                  .boundary_points = count("boundary_points", kMost),
                  .boundary_weight = archive.number(prefix + "boundary_weight"),
                  .least_remainder = archive.number(prefix + "least_remainder")};
  bool is_sound =
      attempt.interior_points > 0 && attempt.boundary_points > 0 && attempt.boundary_weight > 0;
  for (const double width : archive.numbers(prefix + "widths")) {
    attempt.widths.push_back(static_cast<int>(checked_count(width, prefix + "widths", kMost)));
    is_sound = is_sound && attempt.widths.back() > 0;
  }
  if (!is_sound || attempt.widths.empty()) throw InputError("it has no network or no points");
  attempt.wave_numbers =
      archive.numbers(prefix + "wave_numbers", {static_cast<std::size_t>(attempt.widths.front())});
  return attempt;
}

}  // namespace

Archive archive_newton_state(const NewtonRunState& state) {
  Archive archive{.metadata = {{"kind", kNewtonCheckpointKind}}};
  write_attempt(state.attempt, "attempt.", archive);
  archive.set("step", static_cast<double>(state.optimizer.step));
  archive.tensors["parameters"] = Tensor::from(state.optimizer.parameters);
  archive.tensors["dampings"] = Tensor::from(state.optimizer.dampings);
  archive.tensors["losses"] = Tensor::from(state.losses);
  archive.set("error_per_root_loss", state.error_per_root_loss);
  archive.set("last_estimate", static_cast<double>(state.last_estimate));
  if (!state.best) return archive;
  write_attempt(state.best->attempt, "best.", archive);
  archive.tensors["best.parameters"] = Tensor::from(state.best->parameters);
  archive.set("best.error", state.best->error);
  archive.set("best.loss", state.best->loss);
  return archive;
}

NewtonRunState read_newton_state(const Archive& archive) {
  NewtonRunState state{
      .attempt = read_attempt(archive, "attempt."),
      .optimizer = {.step = checked_count(archive.number("step"), "step"),
                    .parameters = archive.numbers("parameters"),
                    .dampings = archive.numbers("dampings")},
      .losses = archive.numbers("losses"),
      .error_per_root_loss = archive.number("error_per_root_loss"),
      .last_estimate = checked_count(archive.number("last_estimate"), "last_estimate")};
  if (archive.tensors.contains("best.parameters")) {
    state.best = {.attempt = read_attempt(archive, "best."),
                  .parameters = archive.numbers("best.parameters"),
                  .error = archive.number("best.error"),
                  .loss = archive.number("best.loss")};
  }
  return state;
}

}  // namespace biritz
