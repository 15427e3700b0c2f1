#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/error.h"
#include "engine/evaluator.h"

namespace biritz {

/// The message of the InputError that `action` throws, or "" if it throws none.
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

inline double value_at(const Expr& expression, const std::vector<double>& point) {
  return Evaluator({expression}, static_cast<int>(point.size()))(point, 1).front();
}

inline std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace biritz
