#pragma once

#include <cstddef>

namespace biritz::cpu {

/// Rows of fp64 numbers, one number a point.
struct Rows {
  double* data = nullptr;
  std::ptrdiff_t stride = 0;

  double* operator[](std::ptrdiff_t row) const { return data + row * stride; }
  [[nodiscard]] Rows from_row(std::ptrdiff_t row) const { return {(*this)[row], stride}; }
  [[nodiscard]] Rows from_point(std::ptrdiff_t point) const {
    return {data != nullptr ? data + point : nullptr, stride};
  }
};

}  // namespace biritz::cpu
