#include "engine/plan/backend.h"

namespace biritz {

TrainingState initial_state(std::span<const double> parameters) {
  return {.parameters = Tensor::from(parameters),
          .first_moment = Tensor({parameters.size()}, DataType::fp64),
          .second_moment = Tensor({parameters.size()}, DataType::fp64)};
}

}  // namespace biritz
