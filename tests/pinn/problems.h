#pragma once

#include <fmt/format.h>

#include <string>

#include "solvers/problem/reader.h"

namespace biritz::testing {

inline constexpr const char* kInterval = R"("domain": {"type": "box", "min": [0], "max": [1]})";
inline constexpr const char* kSquare = R"("domain": {"type": "box", "min": [0, 0], "max": [1, 1]})";
inline constexpr const char* kDisc = R"("domain": {"type": "ball", "center": [0, 0], "radius": 1})";

/// The problem whose file has these members.
template <class... Members>
Problem problem_with(const Members&... members) {
  std::string text;
  ((text += fmt::format("{}{}", text.empty() ? "{" : ", ", members)), ...);
  return read_problem(text + "}");
}

}  // namespace biritz::testing
