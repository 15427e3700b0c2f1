#pragma once

#include <string>

namespace biritz::testing {

/// As a problem file's `domain`.
inline std::string unit_cube(int dimension) {
  std::string low = "0";
  std::string high = "1";
  for (int axis = 1; axis < dimension; ++axis) {
    low += ",0";
    high += ",1";
  }
  return R"({"type": "box", "min": [)" + low + R"(], "max": [)" + high + "]}";
}

}  // namespace biritz::testing
