#include "solvers/methods.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/error.h"
#include "solvers/fundamental/least_squares.h"
#include "solvers/neural/energy/training_run.h"
#include "solvers/neural/pinn/method.h"
#include "solvers/neural/residual/newton_run.h"

namespace biritz {

const std::vector<Method>& methods() {
  // clang-format off
  static const std::vector<Method> kTable{
      least_squares(),
      pinn::by_gauss_newton(),
      by_gauss_newton(kFcdnn),
      by_adam(kFcdnn),
      by_adam(kFdrm),
      by_adam(kCdnn),
      by_adam(kDrm),
      by_gauss_newton(kCdnn),
      pinn::by_adam(),
  };
  // clang-format on
  return kTable;
}

std::vector<std::string> names_of_methods(std::string Method::* which) {
  std::vector<std::string> names;
  for (const Method& method : methods()) {
    const std::string& name = method.*which;
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::vector<const Method*> methods_named_by(const SolverSettings& settings) {
  const bool is_automatic = settings.method == kAutomaticMethod;
  std::vector<const Method*> named;
  for (const Method& method : methods()) {
    const auto or_default = [&](const std::string& optimizer) {
      return optimizer.empty() ? method.usual_optimizer : optimizer;
    };
    const bool has_optimizer = (is_automatic && settings.optimizer.empty()) ||
                               or_default(method.optimizer) == or_default(settings.optimizer);
    if (has_optimizer && (is_automatic || method.name == settings.method)) named.push_back(&method);
  }
  return named;
}

const Method& choose_method(const Problem& problem, const Archive* checkpoint) {
  const std::vector<const Method*> named = methods_named_by(problem.solver);
  if (problem.has_cases() &&
      (named.at(0) != &methods().front() || !named[0]->why_not(problem).empty())) {
    throw InputError(fmt::format(
        "{}: equation.cases: only least_squares solves cases together. Solve each alone, by its "
        "name in \"case\", as with --set equation.case={}",
        problem.file_name, problem.equation.plate.cases.back().name));
  }
  for (const Method* method : named) {
    if (!method->why_not(problem).empty()) continue;
    if (!method->gives_way || !method->gives_way(problem, checkpoint)) return *method;
  }
  std::vector<std::string> able;
  for (const Method& method : methods()) {
    if (!method.why_not(problem).empty()) continue;
    const bool is_usual = method.optimizer.empty() || method.optimizer == method.usual_optimizer;
    able.push_back(method.name + (is_usual ? "" : " with the optimizer " + method.optimizer));
  }
  const Method& first = *named.at(0);
  throw InputError(
      fmt::format("{}: solver.{}: {}{} {}. These methods can solve it: {}", problem.file_name,
                  problem.solver.method == kAutomaticMethod ? "optimizer" : "method", first.name,
                  first.wording.by, first.why_not(problem), fmt::join(able, ", ")));
}

}  // namespace biritz
