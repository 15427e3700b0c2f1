#include "solvers/neural/pinn/answer.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/graph/symbols.h"
#include "engine/machine/parallel.h"
#include "solvers/neural/pinn/choices.h"
#include "solvers/neural/pinn/loss/terms.h"
#include "solvers/neural/pinn/window_solution.h"

namespace biritz::pinn {
namespace {

/// Every window after the first has the same terms, but for their points.
std::vector<LossTerm> terms_of(const Problem& problem, const std::vector<Fit>& fits,
                               bool is_first) {
  const Window& first = fits.front().window;
  return terms_on(problem, first.span,
                  is_first ? std::nullopt : std::optional(express(problem, first)))
      .list;
}

/// The mean square of each residual, in its own units, over the time in which it is imposed.
std::vector<std::pair<std::string, double>> losses_by_term(const Problem& problem,
                                                           const std::vector<Fit>& fits) {
  const std::vector<LossTerm> first = terms_of(problem, fits, true);
  const std::vector<LossTerm> later = terms_of(problem, fits, fits.size() == 1);
  std::vector<double> sums(first.size());
  std::vector<double> lengths(first.size());
  for (const Fit& fit : fits) {
    const std::vector<LossTerm>& terms = &fit == &fits.front() ? first : later;
    for (std::size_t i = 0; i < std::min(terms.size(), fit.mean_squares.size()); ++i) {
      if (!terms[i].origin) continue;
      sums[*terms[i].origin] += fit.window.span.length() * fit.mean_squares[i];
      lengths[*terms[i].origin] += fit.window.span.length();
    }
  }
  std::vector<std::pair<std::string, double>> losses;
  losses.reserve(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    losses.emplace_back(first[i].name, sums[i] / lengths[i]);
  }
  return losses;
}

}  // namespace

void give_answer(const Problem& problem, const std::vector<Fit>& fits,
                 const std::optional<Assessment>& assessment, Result& result) {
  // This is quick, and a run that is late must still leave its answer.
  const PollScope undisturbed(nullptr);
  std::vector<Window> windows;
  windows.reserve(fits.size());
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

std::string largest_term(const Problem& problem, const std::vector<Fit>& fits) {
  std::vector<double> losses = fits.back().mean_squares;
  std::ranges::transform(losses, fits.back().term_weights, losses.begin(), std::multiplies());
  return terms_of(problem, fits, fits.size() == 1)
      .at(std::ranges::max_element(losses) - losses.begin())
      .name;
}

}  // namespace biritz::pinn
