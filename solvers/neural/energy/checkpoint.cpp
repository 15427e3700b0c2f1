#include "solvers/neural/energy/checkpoint.h"

namespace biritz {
namespace {

bool began_in_release_0_2(const Archive* resumed) {
  return resumed != nullptr && !resumed->metadata.contains("defaults");
}

}  // namespace

Archive archive_adam_state(const TrainingState& state, const std::vector<double>& mean_parameters,
                           const std::string& design, const Archive* resumed) {
  const auto copy = [](const Tensor& tensor) { return tensor.to({}, tensor.type()); };
  Archive archive{.metadata = {{"kind", "adam_checkpoint"}}};
  archive.tensors["parameters"] = copy(state.parameters);
  archive.tensors["first_moment"] = copy(state.first_moment);
  archive.tensors["second_moment"] = copy(state.second_moment);
  archive.tensors["adaptive"] = Tensor::from(state.adaptive);
  archive.set("step", static_cast<double>(state.step));
  if (!mean_parameters.empty()) archive.tensors["mean_parameters"] = Tensor::from(mean_parameters);
  if (!design.empty()) archive.metadata["design"] = design;
  if (!began_in_release_0_2(resumed)) archive.metadata["defaults"] = "0.3";
  return archive;
}

AdamSettings with_defaults_of(const Archive* resumed, AdamSettings settings) {
  if (!began_in_release_0_2(resumed)) return settings;
  settings.spreads_points = settings.spreads_points.value_or(false);
  settings.learning_rate = settings.learning_rate.value_or(5e-3);
  settings.beta2 = settings.beta2.value_or(0.999);
  if (!settings.penalty_factors) {
    settings.penalty_factors = {2, 8, 32, 100};
    settings.penalty_stages = {0.3, 0.5, 0.7};
  }
  return settings;
}

std::string read_design(const Archive& archive) {
  const auto found = archive.metadata.find("design");
  return found == archive.metadata.end() ? "" : found->second;
}

TrainingState read_training_state(const Archive& archive) {
  const auto tensor = [&](const char* name) {
    return Tensor::from(archive.numbers(name), archive.at(name).type());
  };
  return {.step = checked_count(archive.number("step"), "step"),
          .parameters = tensor("parameters"),
          .first_moment = tensor("first_moment"),
          .second_moment = tensor("second_moment"),
          .adaptive = archive.numbers("adaptive")};
}

std::vector<double> read_mean_parameters(const Archive& archive) {
  if (!archive.tensors.contains("mean_parameters")) return {};
  return archive.numbers("mean_parameters", archive.at("parameters").shape());
}

}  // namespace biritz
