#include "solvers/solution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "engine/error.h"

namespace biritz {

const Tensor& Archive::at(const std::string& name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw InputError(fmt::format("it lacks the array \"{}\"", name));
  return found->second;
}

std::vector<double> Archive::numbers(const std::string& name, const Tensor::Shape& shape) const {
  if (at(name).shape() != shape) {
    throw InputError(fmt::format("its array \"{}\" has the wrong shape", name));
  }
  if (!at(name).is_finite()) {
    throw InputError(fmt::format("its array \"{}\" is not finite", name));
  }
  return at(name).to_vector();
}

std::vector<double> Archive::numbers(const std::string& name) const {
  return numbers(name, {at(name).size()});
}

double Archive::number(const std::string& name) const { return numbers(name, {1}).front(); }

void Archive::set(const std::string& name, double number) {
  tensors[name] = Tensor::from({&number, 1});
}

Archive Archive::copy() const {
  Archive archive{.metadata = metadata};
  for (const auto& [name, tensor] : tensors) archive.tensors[name] = tensor.to({}, tensor.type());
  return archive;
}

void Archive::add_part(const std::string& prefix, Archive part) {
  for (auto& [name, tensor] : part.tensors) tensors.emplace(prefix + name, std::move(tensor));
  metadata.merge(part.metadata);
}

Archive Archive::part(const std::string& prefix) const {
  Archive found;
  for (const auto& [name, tensor] : tensors) {
    if (name.starts_with(prefix))
      found.tensors.emplace(name.substr(prefix.size()), tensor.to({}, tensor.type()));
  }
  return found;
}

std::string Archive::kind() const { return metadata.contains("kind") ? metadata.at("kind") : ""; }

std::int64_t checked_count(double value, const std::string& name, double limit) {
  if (value < 0 || value > limit) throw InputError(fmt::format("its \"{}\" is out of range", name));
  return static_cast<std::int64_t>(value);
}

std::optional<double> squared_relative_error(std::span<const double> actual,
                                             std::span<const double> expected) {
  double unit = 0;  // Keeps the squares within the range of a double.
  for (const double value : expected) unit = std::max(unit, std::abs(value));
  if (unit == 0) return std::nullopt;
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow((actual[i] - expected[i]) / unit, 2);
    size += std::pow(expected[i] / unit, 2);
  }
  return error / size;
}

Derivatives Solution::evaluate(std::span<const double> /*points*/, DerivativeRequest /*request*/,
                               int /*threads*/) const {
  throw std::logic_error("the solution of a typed equation is evaluated by values_of");
}

std::vector<double> Solution::values_of(const ExprVector& /*expressions*/,
                                        std::span<const double> /*points*/, int /*threads*/) const {
  throw std::logic_error("the solution of a built-in equation is evaluated by evaluate");
}

}  // namespace biritz
