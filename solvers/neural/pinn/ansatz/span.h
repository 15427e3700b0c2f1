#pragma once

#include <vector>

#include "solvers/problem/pde.h"

namespace biritz::pinn {

/// A stretch of time. It means nothing in a problem without time.
struct Span {
  double start = 0;
  double end = 1;

  [[nodiscard]] double length() const { return end - start; }
};

inline Span whole_span(const Pde& pde) {
  return pde.has_time ? Span{pde.inputs[pde.space].min, pde.inputs[pde.space].max} : Span{};
}

/// The inputs, with t confined to the span.
inline std::vector<Input> inputs_within(const Pde& pde, Span span) {
  std::vector<Input> inputs = pde.inputs;
  if (pde.has_time) {
    inputs[pde.space].min = span.start;
    inputs[pde.space].max = span.end;
  }
  return inputs;
}

/// From −1 at the input's least value to 1 at its greatest.
inline Expr centred(const std::vector<Input>& inputs, int axis) {
  const Input& input = inputs[axis];
  return (coordinate(axis) - (input.min + input.max) / 2) * (2 / (input.max - input.min));
}

}  // namespace biritz::pinn
