#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/neural/network_method.h"

namespace biritz::app {

constexpr int kExampleCount = 4;
constexpr std::int64_t kPaperSteps = 100'000;

/// What the paper reports for one method on one example.
struct PaperFigures {
  double rel;
  double hours;  ///< On an RTX 2080 Ti.
};

/// Null for a method that the paper does not have.
const NetworkMethod* paper_method(const std::string& name);

/// Empty for a method that the paper does not have, or could not run.
std::optional<PaperFigures> paper_figures(int example, const std::string& method);

/// One of the problem files that are built into the program.
Problem read_example(int example, const std::vector<std::string>& overrides);

/// Overrides that give an example the recipe in the text of a saved problem. Releases differ in
/// their built-in recipes, and a run goes on with the one that it began with.
std::vector<std::string> recipe_of(const std::string& problem_text);

/// Proportional to the arithmetic of a whole run of one of the paper's methods, and otherwise 0.
double relative_work(const Problem& problem);

}  // namespace biritz::app
