#include "solvers/solution.h"

#include <fmt/core.h>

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

}  // namespace biritz
