#include "solvers/neural/pinn/run_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace biritz::pinn {
namespace {

void write_fits(const std::vector<Fit>& fits, const std::string& name, Archive& archive) {
  archive.set(name, static_cast<double>(fits.size()));
  for (std::size_t i = 0; i < fits.size(); ++i) {
    write_fit(fits[i], fmt::format("{}.{}.", name, i), archive);
  }
}

std::vector<Fit> read_fits(const Pde& pde, const Archive& archive, const std::string& name) {
  std::vector<Fit> fits(checked_count(archive.number(name), name, kMostWindows));
  for (std::size_t i = 0; i < fits.size(); ++i) {
    fits[i] = read_fit(pde, archive, fmt::format("{}.{}.", name, i));
  }
  return fits;
}

/// An archive holds finite numbers alone.
std::vector<double> bounded(std::vector<double> errors) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  std::ranges::replace_if(errors, [](double error) { return !(error < kLargest); }, kLargest);
  return errors;
}

}  // namespace

Archive archive_run_state(const RunState& state) {
  Archive archive{.metadata = {{"kind", kCheckpointKind}}};
  archive.set("step", static_cast<double>(state.step));
  write_fits(state.fits, "fits", archive);
  archive.set("turn", static_cast<double>(state.turn));
  archive.set("next_length", state.next_length);
  archive.set("judged_step", static_cast<double>(state.judged_step));
  if (!state.best) return archive;
  const Milestone& milestone = state.milestone;
  archive.tensors["milestone"] = Tensor::from(bounded({milestone.error, milestone.loss}));
  archive.set("milestone.step", static_cast<double>(milestone.step));
  archive.set("milestone.sweeps_since", static_cast<double>(milestone.sweeps_since));
  const Assessment& assessment = state.best->assessment;
  write_fits(state.best->fits, "best", archive);
  archive.tensors["best.errors"] =
      Tensor::from(bounded({assessment.error, assessment.error_from_noise,
                            assessment.error_of_parameters, assessment.error_of_variation}));
  archive.metadata["best.field"] = assessment.least_resolved_field;
  archive.tensors["best.deviations"] = Tensor::from(bounded(assessment.deviations));
  archive.metadata["best.cause"] = assessment.cause;
  return archive;
}

RunState read_run_state(const Pde& pde, const Archive& archive) {
  const auto count = [&](const char* name) { return checked_count(archive.number(name), name); };
  RunState state{.step = count("step"),
                 .fits = read_fits(pde, archive, "fits"),
                 .next_length = archive.number("next_length"),
                 .judged_step = count("judged_step")};
  state.turn =
      checked_count(archive.number("turn"), "turn", static_cast<double>(state.fits.size()));
  const auto& texts = archive.metadata;
  if (!texts.contains("best.cause") || !texts.contains("best.field")) return state;
  const std::vector<double> milestone = archive.numbers("milestone", {2});
  state.milestone = {milestone[0], milestone[1], count("milestone.step"),
                     count("milestone.sweeps_since")};
  const std::vector<double> errors = archive.numbers("best.errors", {4});
  state.best = {read_fits(pde, archive, "best"),
                {.error = errors[0],
                 .error_from_noise = errors[1],
                 .error_of_parameters = errors[2],
                 .error_of_variation = errors[3],
                 .least_resolved_field = texts.at("best.field"),
                 .deviations = archive.numbers("best.deviations"),
                 .cause = texts.at("best.cause")}};
  return state;
}

}  // namespace biritz::pinn
