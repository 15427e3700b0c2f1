#include "solvers/fundamental/cases/case_solutions.h"

#include <fmt/format.h>

#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/fundamental/fitted_solution.h"

namespace biritz {
namespace {

/// A case's estimated error, or −1 if that is not known, and then 1 if it has converged.
constexpr const char* kVerdictKey = "verdict";

std::string prefix_of_case(std::size_t index) { return fmt::format("case{}.", index + 1); }

}  // namespace

CaseSolutions::CaseSolutions(const Problem& problem, const Archive& archive) {
  for (int i = 0; i < std::ssize(problem.equation.plate.cases); ++i) {
    const Archive part = archive.part(prefix_of_case(i));
    const std::vector<double> verdict = part.numbers(kVerdictKey, {2});
    const auto solution =
        std::make_shared<fundamental::FittedSolution>(problem_of_case(problem, i), part);
    cases_.push_back({&solution->prepared().problem, solution,
                      verdict[0] < 0 ? std::nullopt : std::optional(verdict[0]), verdict[1] == 1});
  }
}

Derivatives CaseSolutions::evaluate(std::span<const double> /*points*/,
                                    DerivativeRequest /*request*/, int /*threads*/) const {
  ask_for_a_case(*this);
}

Archive CaseSolutions::archive() const {
  Archive whole;
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    Archive part = cases_[i].solution->archive();
    const std::vector<double> verdict{cases_[i].estimated_error.value_or(-1),
                                      cases_[i].has_converged ? 1.0 : 0.0};
    part.tensors.emplace(kVerdictKey, Tensor::from(verdict));
    whole.add_part(prefix_of_case(i), std::move(part));
  }
  return whole;
}

void ask_for_a_case(const Solution& solution) {
  std::vector<std::string> names;
  names.reserve(cases_of(solution).size());
  for (const SolvedCase& each : cases_of(solution))
    names.push_back(each.problem->equation.plate.case_name);
  throw InputError(
      "this model has load cases, so choose one of " + in_words(names) +
      ", with --case in eval or with case() in Python. Or name the fields, to get their envelope");
}

Result result_of_case(Result whole, int index) {
  const SolvedCase own = cases_of(*whole.solution).at(index);
  whole.solution = own.solution;
  whole.estimated_error = own.estimated_error;
  if (own.has_converged) {
    whole.outcome = Outcome::converged;
    whole.reason.clear();
  }
  return whole;
}

}  // namespace biritz
