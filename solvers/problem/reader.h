#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "solvers/problem/problem.h"

namespace biritz {

// Each override is "key.path=value", such as "solver.steps=5000" or "boundary[0].type=clamped". The
// value is JSON, or else is taken as a string; null removes the key.
//
// Bad input throws an InputError of the form "FILE: KEY: CAUSE".

/// What to do with input that has two readings.
enum class Doubts : unsigned char {
  refuse,
  /// Takes the reading that every stored model and checkpoint has, and fills `Problem::doubts`.
  /// It takes the formulas as they are, with no search for poles.
  keep,
};

Problem read_problem_file(const std::string& path, const std::vector<std::string>& overrides = {},
                          Doubts doubts = Doubts::refuse);

Problem read_problem(std::string_view text, const std::string& file_name = "problem",
                     const std::vector<std::string>& overrides = {},
                     Doubts doubts = Doubts::refuse);

/// A formula of a problem's inputs, unknowns and constants, such as "v_xx + p", in the terms of its
/// `pde`. Throws an InputError with the cause.
Expr read_expression(const Problem& problem, std::string_view formula);

}  // namespace biritz
