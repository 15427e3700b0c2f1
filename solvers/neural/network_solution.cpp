#include "solvers/neural/network_solution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/evaluator.h"

namespace biritz {
namespace {

/// The points are scaled a block at a time, so that no copy of them all is needed.
constexpr std::size_t kBlockNumbers = 1U << 18U;

std::string layer_key(std::size_t layer, const char* part) {
  return fmt::format("layer{}.{}", layer, part);
}

/// One field of `Derivatives`, and the expressions for its columns.
struct Field {
  std::vector<double> Derivatives::* member;
  ExprVector columns;
};

std::vector<Field> requested_fields(const Network& u, const Scaling& scaling,
                                    DerivativeRequest request) {
  const auto of_order = [&](int order, ExprVector columns) {
    for (Expr& column : columns) column = scaling.size / std::pow(scaling.length, order) * column;
    return columns;
  };
  std::vector<Field> fields{{&Derivatives::value, {scaling.offset + scaling.size * value(u)}}};
  if (request.gradient) fields.push_back({&Derivatives::gradient, of_order(1, gradient(u))});
  if (request.laplacian) fields.push_back({&Derivatives::laplacian, of_order(2, {laplacian(u)})});
  if (request.hessian) {
    ExprVector entries;
    for (const ExprVector& row : hessian(u)) entries.insert(entries.end(), row.begin(), row.end());
    fields.push_back({&Derivatives::hessian, of_order(2, entries)});
  }
  return fields;
}

}  // namespace

NetworkSolution::NetworkSolution(Weights weights, DataType type, Scaling scaling)
    : weights_(std::move(weights)), type_(type), scaling_(std::move(scaling)) {}

Derivatives NetworkSolution::evaluate(std::span<const double> points, DerivativeRequest request,
                                      int threads) const {
  const std::size_t dimension = network().dimension();
  const std::vector<Field> fields = requested_fields(network(), scaling_, request);
  Derivatives result;
  ExprVector outputs;
  for (const Field& field : fields) {
    outputs.insert(outputs.end(), field.columns.begin(), field.columns.end());
    (result.*field.member).reserve(points.size() / dimension * field.columns.size());
  }
  const Evaluator evaluator(outputs, network().dimension(), weights_, type_);

  const std::size_t block_size = kBlockNumbers / dimension * dimension;
  std::vector<double> scaled;
  for (std::size_t first = 0; first < points.size(); first += block_size) {
    scaled.resize(std::min(block_size, points.size() - first));
    for (std::size_t i = 0; i < scaled.size(); i += dimension) {
      for (std::size_t axis = 0; axis < dimension; ++axis) {
        scaled[i + axis] = (points[first + i + axis] - scaling_.origin[axis]) / scaling_.length;
      }
    }
    const std::vector<double> values = evaluator(scaled, threads);
    for (auto next = values.begin(); next != values.end();) {
      for (const Field& field : fields) {
        for (std::size_t i = 0; i < field.columns.size(); ++i)
          (result.*field.member).push_back(*next++);
      }
    }
  }
  return result;
}

Archive NetworkSolution::archive() const {
  Archive archive{.metadata = {{"kind", std::string(kKind)}}};
  const NetworkShape& shape = network().shape();
  const std::span<const double> parameters = weights_.parameters;
  for (std::size_t index = 0; index < shape.layers.size(); ++index) {
    const LayerShape& layer = shape.layers[index];
    const std::size_t inputs = layer.inputs;
    const std::size_t units = layer.units;
    archive.tensors[layer_key(index, "weight")] =
        Tensor::from(parameters.subspan(layer.weights, inputs * units), type_)
            .reshaped({inputs, units});
    archive.tensors[layer_key(index, "bias")] =
        Tensor::from(parameters.subspan(layer.biases, units), type_);
  }
  if (!shape.frequencies.empty()) archive.tensors["frequencies"] = Tensor::from(shape.frequencies);
  archive.tensors["input.origin"] = Tensor::from(scaling_.origin);
  archive.set("input.length", scaling_.length);
  archive.set("output.offset", scaling_.offset);
  archive.set("output.size", scaling_.size);
  return archive;
}

std::shared_ptr<const Solution> NetworkSolution::restore(const Archive& archive, int dimension) {
  std::vector<int> widths;
  while (archive.tensors.contains(layer_key(widths.size() + 1, "bias"))) {
    widths.push_back(static_cast<int>(archive.at(layer_key(widths.size(), "bias")).size()));
  }
  if (widths.empty() || std::ranges::min(widths) < 1) {
    throw InputError("its network lacks a hidden layer");
  }
  std::vector<double> frequencies;
  if (archive.tensors.contains("frequencies")) {
    frequencies = archive.numbers("frequencies", {static_cast<std::size_t>(widths.front())});
  }
  Weights weights{.networks = {Network(dimension, widths, frequencies)}};
  std::size_t index = 0;
  for (const LayerShape& layer : weights.networks.front().shape().layers) {
    const std::size_t inputs = layer.inputs;
    const std::size_t units = layer.units;
    for (const std::vector<double>& part :
         {archive.numbers(layer_key(index, "weight"), {inputs, units}),
          archive.numbers(layer_key(index, "bias"), {units})}) {
      weights.parameters.insert(weights.parameters.end(), part.begin(), part.end());
    }
    ++index;
  }
  Scaling scaling{.origin = archive.numbers("input.origin", {static_cast<std::size_t>(dimension)}),
                  .length = archive.number("input.length"),
                  .offset = archive.number("output.offset"),
                  .size = archive.number("output.size")};
  if (scaling.length <= 0) throw InputError("its array \"input.length\" is not positive");
  return std::make_shared<NetworkSolution>(weights, archive.at(layer_key(0, "weight")).type(),
                                           std::move(scaling));
}

}  // namespace biritz
