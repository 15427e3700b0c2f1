#include "solvers/solution.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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
  std::vector<double> values = at(name).to_vector();
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    throw InputError(fmt::format("its array \"{}\" is not finite", name));
  }
  return values;
}

}  // namespace biritz
