#include "solvers/neural/pinn/answer.h"

#include <cmath>

#include "engine/graph/symbols.h"
#include "engine/machine/parallel.h"
#include "solvers/neural/pinn/choices.h"
#include "solvers/neural/pinn/loss/terms.h"
#include "solvers/neural/pinn/window_solution.h"

namespace biritz::pinn {
namespace {

/// The mean square of each residual, in its own units, over the time in which it is imposed.
std::vector<std::pair<std::string, double>> losses_by_term(const Problem& problem,
                                                           const std::vector<Fit>& fits) {
  const Span span = fits.front().window.span;
  const Terms first = terms_on(problem, span, {});
  const Terms later =
      fits.size() > 1 ? terms_on(problem, span, express(problem, fits.front().window)) : Terms{};
  std::vector<double> sums(first.list.size());
  std::vector<double> lengths(first.list.size());
  for (const Fit& fit : fits) {
    const std::vector<Term>& terms = &fit == &fits.front() ? first.list : later.list;
    for (std::size_t i = 0; i < std::min(terms.size(), fit.mean_squares.size()); ++i) {
      if (!terms[i].origin) continue;
      sums[*terms[i].origin] += fit.window.span.length() * fit.mean_squares[i];
      lengths[*terms[i].origin] += fit.window.span.length();
    }
  }
  std::vector<std::pair<std::string, double>> losses;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    losses.emplace_back(first.list[i].name, sums[i] / lengths[i]);
  }
  return losses;
}

}  // namespace

void give_answer(const Problem& problem, const std::vector<Fit>& fits,
                 const std::optional<Assessment>& assessment, Result& result) {
  // This is quick, and a run that is late must still leave its answer.
  const PollScope undisturbed(nullptr);
  std::vector<Window> windows;
  for (const Fit& fit : fits) windows.push_back(fit.window);
  result.solution = std::make_shared<WindowSolution>(problem, std::move(windows));
  result.losses = losses_by_term(problem, fits);
  result.choices = choices_made(problem, fits);
  if (assessment && std::isfinite(assessment->error)) result.estimated_error = assessment->error;
  const std::vector<double> anywhere(problem.pde.inputs.size());
  for (std::size_t i = 0; i < problem.pde.parameters.size(); ++i) {
    const std::string& name = problem.pde.parameters[i].name;
    result.parameters.push_back({name, result.solution->values_of({symbol(name)}, anywhere, 1)[0]});
    if (assessment && i < assessment->deviations.size()) {
      result.parameters.back().deviation = assessment->deviations[i];
    }
  }
}

}  // namespace biritz::pinn
