#include "benchmarks/baselines/libtorch/workload.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace biritz::libtorch {
namespace {

using nlohmann::json;

class Reader {
 public:
  Reader(std::filesystem::path folder, const at::TensorOptions& options)
      : folder_(std::move(folder)), options_(options) {}

  [[nodiscard]] at::Tensor array(const json& description) const {
    const std::vector<std::int64_t> shape = description.at("shape");
    const at::Tensor values = at::empty(shape, at::kDouble);
    std::ifstream file;
    file.exceptions(std::ios::failbit);
    file.open(folder_ / description.at("file").get<std::string>(), std::ios::binary);
    file.read(static_cast<char*>(values.data_ptr()), static_cast<std::streamsize>(values.nbytes()));
    return values.to(options_);
  }

  [[nodiscard]] Network network(const json& description) const {
    Network result;
    for (const json& layer : description.at("layers")) {
      result.layers.push_back({array(layer.at("weights")).requires_grad_(),
                               array(layer.at("biases")).requires_grad_(), layer.at("skip")});
    }
    if (description.contains("frequencies")) result.frequencies = array(description["frequencies"]);
    return result;
  }

  [[nodiscard]] Batch batch(const json& description, bool on_boundary) const {
    Batch result{.on_boundary = on_boundary};
    for (const auto& field : description.items()) result.fields[field.key()] = array(field.value());
    result.set_size = result.size();
    return result;
  }

 private:
  std::filesystem::path folder_;
  at::TensorOptions options_;
};

}  // namespace

Batch Batch::part(std::int64_t index, std::int64_t count) const {
  Batch result = *this;
  for (auto& [name, field] : result.fields) {
    field = field.slice(0, size() * index / count, size() * (index + 1) / count);
  }
  return result;
}

Workload read_workload(const std::filesystem::path& folder, const at::TensorOptions& options) {
  const std::map<std::string, Energy> energies{
      {"poisson", Energy::poisson}, {"coupled", Energy::coupled}, {"direct", Energy::direct}};
  const json description = json::parse(std::ifstream(folder / "workload.json"));
  const json& adam = description.at("adam");
  const Reader read(folder, options);
  Workload workload{
      .energy = energies.at(description.at("energy")),
      .laplacian_size = description.at("laplacian_size"),
      .adam = {adam.at("learning_rate"), adam.at("beta1"), adam.at("beta2"), adam.at("epsilon")},
      .interior = read.batch(description.at("interior"), false),
      .boundary = read.batch(description.at("boundary"), true)};
  for (const json& network : description.at("networks")) {
    workload.networks.push_back(read.network(network));
    for (const Layer& layer : workload.networks.back().layers) {
      workload.parameters.insert(workload.parameters.end(), {layer.weights, layer.biases});
    }
  }
  return workload;
}

}  // namespace biritz::libtorch
