#include "solvers/fields/mode_fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/fundamental/analyses/modal_solution.h"

namespace biritz {
namespace {

std::string mode_name(std::size_t index) { return fmt::format("mode{}", index + 1); }

}  // namespace

std::vector<std::string> own_fields(const Problem& problem, const Solution& solution) {
  if (problem.is_built_in() && !problem.analysis) return {problem.pde.fields.front().name};
  if (!problem.analysis) return field_names(problem.pde);
  std::vector<std::string> names(modes_of(solution).size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = mode_name(i);
  return names;
}

std::vector<int> modes_named(const std::vector<std::string>& words, const Solution& solution) {
  const int count = static_cast<int>(modes_of(solution).size());
  std::vector<int> indices;
  for (const std::string& word : words) {
    const std::string name = folded(word);
    bool is_known = false;
    for (int i = 0; i < count; ++i) {
      if (name != "modes" && name != "u" && name != mode_name(i)) continue;
      is_known = true;
      if (std::ranges::count(indices, i) == 0) indices.push_back(i);
    }
    if (is_known) continue;
    throw InputError(count == 1 ? "it has only the shape mode1"
                                : "it has only the shapes mode1 to " + mode_name(count - 1));
  }
  return indices;
}

Columns mode_columns(const Solution& solution, std::span<const int> indices,
                     std::span<const double> points, int threads) {
  Columns columns;
  for (const int i : indices)
    columns.push_back(
        {mode_name(i), modes_of(solution)[i].shape->evaluate(points, {}, threads).value});
  return columns;
}

}  // namespace biritz
