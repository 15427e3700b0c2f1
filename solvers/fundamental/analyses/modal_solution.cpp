#include "solvers/fundamental/analyses/modal_solution.h"

#include <fmt/format.h>

#include "solvers/fundamental/fitted_solution.h"

namespace biritz {
namespace {

constexpr const char* kValuesKey = "modes.values";
/// An error that is not known is stored as −1.
constexpr const char* kErrorsKey = "modes.errors";

/// Of the tensors of a mode's shape.
std::string prefix_of(std::size_t index) { return fmt::format("mode{}.", index + 1); }

}  // namespace

ModalSolution::ModalSolution(const Problem& problem, const Archive& archive) {
  const std::vector<double> values = archive.numbers(kValuesKey);
  const std::vector<double> errors = archive.numbers(kErrorsKey);
  if (values.empty() || errors.size() != values.size()) fundamental::Unpacker::reject();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Archive shape = archive.part(prefix_of(i));
    modes_.push_back({values[i], errors[i] < 0 ? std::nullopt : std::optional(errors[i]),
                      std::make_shared<fundamental::FittedSolution>(problem, shape)});
  }
}

Archive ModalSolution::archive() const {
  Archive whole;
  std::vector<double> values;
  std::vector<double> errors;
  for (const Mode& mode : modes_) {
    whole.add_part(prefix_of(values.size()), mode.shape->archive());
    values.push_back(mode.value);
    errors.push_back(mode.estimated_error.value_or(-1));
  }
  whole.tensors.emplace(kValuesKey, Tensor::from(values));
  whole.tensors.emplace(kErrorsKey, Tensor::from(errors));
  return whole;
}

}  // namespace biritz
