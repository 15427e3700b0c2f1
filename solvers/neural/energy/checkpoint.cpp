#include "solvers/neural/energy/checkpoint.h"

namespace biritz {

Archive archive_adam_state(const TrainingState& state, const std::vector<double>& mean_parameters,
                           const std::string& design) {
  const auto copy = [](const Tensor& tensor) { return tensor.to({}, tensor.type()); };
  Archive archive{.metadata = {{"kind", "adam_checkpoint"}}};
  archive.tensors["parameters"] = copy(state.parameters);
  archive.tensors["first_moment"] = copy(state.first_moment);
  archive.tensors["second_moment"] = copy(state.second_moment);
  archive.tensors["adaptive"] = Tensor::from(state.adaptive);
  archive.set("step", static_cast<double>(state.step));
  if (!mean_parameters.empty()) archive.tensors["mean_parameters"] = Tensor::from(mean_parameters);
  if (!design.empty()) archive.metadata["design"] = design;
  return archive;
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
