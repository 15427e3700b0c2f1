#include "solvers/fundamental/setup/prepared_problem.h"

#include <utility>

#include "engine/machine/parallel.h"

namespace biritz::fundamental {
namespace {

std::vector<std::shared_ptr<const PreparedProblem>> prepare_cases(const Problem& problem) {
  std::vector<std::shared_ptr<const PreparedProblem>> cases(problem.equation.plate.cases.size());
  for (int i = 0; i < std::ssize(cases); ++i) {
    stop_point();
    cases[i] = std::make_shared<PreparedProblem>(problem_of_case(problem, i));
  }
  return cases;
}

}  // namespace

PreparedProblem::PreparedProblem(Problem original)
    : problem(std::move(original)), scaled(problem), cases(prepare_cases(problem)) {}

const Outline& PreparedProblem::outline() const {
  return once(outline_, [&] {
    std::vector<const Outline*> of_cases;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (!problem.equation.plate.cases[i].is_combination())
        of_cases.push_back(&cases[i]->outline());
    }
    return Outline(scaled, loads(), of_cases);
  });
}

}  // namespace biritz::fundamental
