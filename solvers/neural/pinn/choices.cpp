#include "solvers/neural/pinn/choices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "solvers/neural/pinn/loss/points.h"
#include "solvers/neural/pinn/loss/scales.h"
#include "solvers/neural/pinn/loss/term_weights.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/neural/pinn/training/layouts.h"

namespace biritz::pinn {
namespace {

std::string listed(const std::vector<std::string>& items) {
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

std::string layers_in_words(const Problem& problem, const Layout& layout) {
  return fmt::format("{} {} ({} parameters)", layout.has_waves() ? "Fourier" : "tanh",
                     fmt::join(layout.widths, "-"), count_unknowns(problem.pde, layout));
}

/// All but the networks and the windows.
void describe_window(const Problem& problem, const Terms& terms, const Fit& fit, Choices& choices) {
  const Pde& pde = problem.pde;
  std::vector<std::string> scales;
  std::vector<std::string> built_in;
  std::vector<std::string> weights;
  for (std::size_t field = 0; field < pde.fields.size(); ++field) {
    const auto [offset, size] = fit.window.scales[field];
    const double shown = std::abs(offset) < 0.01 * size ? 0 : offset;
    scales.push_back(fmt::format("{} = {:.3g} ± {:.2g}", pde.fields[field].name, shown, size));
  }
  for (const Input& input : pde.inputs) {
    if (input.is_periodic) built_in.push_back("the period in " + input.name);
  }
  for (std::size_t i = 0; i < std::min(terms.list.size(), fit.term_weights.size()); ++i) {
    const LossTerm& term = terms.list[i];
    if (holds_by_construction(term, fit.window.layout)) {
      built_in.push_back(term.name);
    } else {
      weights.push_back(fmt::format("{} {:.2g}", term.name, fit.term_weights[i]));
    }
  }
  choices.insert(choices.end(),
                 {{"scales", listed(scales)},
                  {"built in", listed(built_in)},
                  {"weights", listed(weights)},
                  {"points", fmt::format("{} inside, {:.0f} % of them drawn by residual",
                                         inside_points(problem, fit.window.layout, fit.level),
                                         100 * settings_of(problem).adaptive_share)}});
}

}  // namespace

Choices first_choices(const Problem& problem) {
  const std::vector<Layout> layouts = starting_layouts(problem, 0, true);
  std::vector<std::string> starts;
  starts.reserve(layouts.size());
  for (const Layout& layout : layouts) {
    starts.push_back(layers_in_words(problem, layout) +
                     (layout.built_in.empty() ? "" : " with conditions built in"));
  }
  Choices choices{{"networks", fmt::format("{}{}", starts.size() > 1 ? "the best of " : "",
                                           fmt::join(starts, "; "))}};
  const std::optional<int> windows = settings_of(problem).windows;
  if (can_march(problem.pde)) {
    choices.emplace_back("windows", windows ? fmt::to_string(*windows) : "as many as it needs");
  }
  Span span = whole_span(problem.pde);
  span.end = span.start + span.length() / windows.value_or(1);
  const Terms terms = terms_on(problem, span, {});
  Fit fit{.window = {span, span, layouts.front(), expected_scales(problem, terms),
                     random_parameters(problem.pde, layouts.front(), problem.solver.seed)}};
  fit.term_weights = weigh_terms(problem, terms, fit.window, 1);
  describe_window(problem, terms, fit, choices);
  return choices;
}

Choices choices_made(const Problem& problem, const std::vector<Fit>& fits) {
  const Fit& largest = *std::ranges::max_element(
      fits, {}, [](const Fit& fit) { return fit.window.parameters.size(); });
  Choices choices{{"networks", (fits.size() > 1 ? "up to " : "") +
                                   layers_in_words(problem, largest.window.layout)}};
  if (can_march(problem.pde)) choices.emplace_back("windows", fmt::to_string(fits.size()));
  describe_window(problem, terms_on(problem, fits.front().window.span, {}), fits.front(), choices);
  return choices;
}

}  // namespace biritz::pinn
