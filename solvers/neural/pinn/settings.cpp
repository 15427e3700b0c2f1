#include "solvers/neural/pinn/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solvers/neural/pinn/ansatz/window.h"
#include "solvers/problem/reading/values.h"

namespace biritz::pinn {
namespace {

std::map<std::string, double> read_factors(const std::optional<JsonField>& object,
                                           ValueReader& values) {
  constexpr std::size_t kMostEntries = 1000;
  std::map<std::string, double> factors;
  if (!object) return factors;
  for (const auto& [name, factor] : object->members(kMostEntries)) {
    factors[name] = values.number(factor, kPositive);
  }
  return factors;
}

void check_names(const Problem& problem, const char* key,
                 const std::map<std::string, double>& factors,
                 const std::vector<std::string>& names) {
  for (const auto& [name, factor] : factors) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError(fmt::format("{}: solver.{}: \"{}\" is none of {}", problem.file_name, key,
                                 name, fmt::join(names, ", ")));
  }
}

}  // namespace

Settings read_settings(const JsonField& solver, ValueReader& values) {
  Settings settings{.scales = read_factors(solver.find("scales"), values),
                    .weights = read_factors(solver.find("weights"), values)};
  if (const auto layers = solver.find("layers")) {
    settings.layers = static_cast<Layers>(layers->choice("kind of layers", {"tanh", "fourier"}));
  }
  if (const auto built_in = solver.find("built_in_conditions")) {
    settings.built_in_conditions = built_in->boolean();
  }
  if (const auto windows = solver.find("windows")) {
    settings.windows = static_cast<int>(values.whole_number(*windows, 1, kMostWindows));
  }
  settings.adaptive_share =
      values.number_at(solver, "adaptive_share", {.low = 0, .high = 1, .includes_high = false})
          .value_or(settings.adaptive_share);
  return settings;
}

void check_settings(const Problem& problem) {
  const Settings settings = settings_of(problem);
  const Pde& pde = problem.pde;
  check_names(problem, "scales", settings.scales, field_names(pde));
  std::vector<std::string> terms;
  terms.reserve(pde.constraints.size());
  for (const Constraint& constraint : pde.constraints) terms.push_back(constraint.name);
  for (const Measurements& samples : pde.data) terms.push_back(samples.name);
  check_names(problem, "weights", settings.weights, terms);
  if (settings.windows > 1 && !can_march(pde)) {
    throw InputError(problem.file_name +
                     ": solver.windows: time can be cut only in an initial value problem whose "
                     "fields all depend on t, with no data and no parameters");
  }
}

}  // namespace biritz::pinn
