#include "benchmarks/baselines/workload.h"

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "engine/error.h"
#include "engine/evaluator.h"

namespace biritz {
namespace {

using nlohmann::json;

struct Fields {
  std::map<std::string, Expr> scalars;
  std::map<std::string, ExprVector> vectors;
};

struct EnergyData {
  std::string name;
  Fields interior;
  Fields boundary;
};

EnergyData energy_data(const RitzProblem& problem, bool has_w) {
  const BoundaryData& data = problem.data;
  const Expr penalty = problem.rho * problem.penalty;
  const Fields source{{{"source", problem.source}}};
  if (problem.order() == 1) {
    return {"poisson",
            source,
            {{{"u", data.value},
              {"u_penalty", penalty * data.fixes_value},
              {"half_coefficient", 0.5 * problem.rho * data.coefficient},
              {"flux", problem.rho * data.flux}}}};
  }
  if (has_w) {
    return {"coupled",
            {{{"source", problem.links[1].source}}},
            {{{"u", data.value},
              {"u_penalty", penalty * data.fixes_value},
              {"w", problem.links[1].boundary_value},
              {"w_penalty", penalty * data.fixes_value}}}};
  }
  Fields boundary{{{"u", data.value},
                   {"u_penalty", penalty * problem.value_weight},
                   {"laplacian", data.laplacian},
                   {"laplacian_penalty", penalty * problem.laplacian_weight * data.fixes_laplacian},
                   {"moment", problem.rho * data.laplacian}},
                  {{"normals", problem.boundary.normal}}};
  if (!data.fixes_slope.is_zero()) {
    boundary.scalars.insert({{"slope", data.slope}, {"slope_penalty", penalty * data.fixes_slope}});
  }
  return {"direct", source, boundary};
}

class Writer {
 public:
  explicit Writer(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void file(const std::string& name, std::span<const char> bytes) const {
    std::ofstream stream;
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream.open(folder_ / name, std::ios::binary);
    stream.write(bytes.data(), std::ssize(bytes)).flush();
  }

  json array(std::span<const double> values, const std::vector<std::int64_t>& shape) {
    const std::string name = std::to_string(arrays_++) + ".bin";
    file(name, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    return {{"file", name}, {"shape", shape}};
  }

  json network(const NetworkShape& shape, std::span<const double> parameters) {
    json description;
    for (const LayerShape& layer : shape.layers) {
      const auto weights = parameters.subspan(layer.weights, layer.biases - layer.weights);
      description["layers"].push_back(
          {{"weights", array(weights, {layer.inputs, layer.units})},
           {"biases", array(parameters.subspan(layer.biases, layer.units), {layer.units})},
           {"skip", layer.skip}});
    }
    if (!shape.frequencies.empty()) {
      description["frequencies"] = array(shape.frequencies, {std::ssize(shape.frequencies)});
    }
    return description;
  }

  /// `term` is the place of the set's mean in the loss.
  json point_set(const PointSet& points, Fields fields, std::uint64_t seed, unsigned term) {
    fields.vectors["points"] = coordinates(points.dimension());
    json description;
    for (const auto& [name, scalar] : fields.scalars) {
      description[name] = array(sample(points, {scalar}, seed, term), {points.count()});
    }
    for (const auto& [name, vector] : fields.vectors) {
      description[name] =
          array(sample(points, vector, seed, term), {points.count(), points.dimension()});
    }
    return description;
  }

 private:
  std::filesystem::path folder_;
  int arrays_ = 0;
};

}  // namespace

void write_workload(const std::filesystem::path& folder, const RitzProblem& problem,
                    const Weights& weights, const TrainingOptions& training) {
  if (problem.order() > 2) throw InputError("the baselines solve equations up to order 2");
  const EnergyData energy = energy_data(problem, weights.networks.size() == 2);
  const Adam& adam = training.adam;
  Writer write(folder);
  json description{
      {"energy", energy.name},
      {"laplacian_size", problem.links.front().factor_of_next},
      {"adam",
       {{"learning_rate", sample(PointSet(1, {0.0}), {adam.learning_rate}, 0).front()},
        {"beta1", adam.beta1},
        {"beta2", adam.beta2},
        {"epsilon", adam.epsilon}}},
      {"interior", write.point_set(problem.interior_points, energy.interior, training.seed, 0)},
      {"boundary", write.point_set(problem.boundary_points, energy.boundary, training.seed, 1)}};
  std::span<const double> parameters = weights.parameters;
  for (const Network& network : weights.networks) {
    description["networks"].push_back(write.network(network.shape(), parameters));
    parameters = parameters.subspan(network.shape().parameter_count());
  }
  const std::string text = description.dump();
  write.file("workload.json", text);
}

}  // namespace biritz
