#pragma once

#include <map>
#include <optional>
#include <string>

#include "solvers/problem/problem.h"

namespace biritz {
class JsonField;
class ValueReader;
}  // namespace biritz

namespace biritz::pinn {

inline constexpr const char* kName = "pinn";

enum class Layers : unsigned char { tanh, fourier };

/// The keys of `solver` that only this method has. Each takes one of its choices from it.
struct Settings {
  std::optional<Layers> layers;
  std::optional<bool> built_in_conditions;
  std::optional<int> windows;
  double adaptive_share = 0.75;
  std::map<std::string, double> scales;   ///< By field.
  std::map<std::string, double> weights;  ///< By term: a factor on the weight that is chosen.
};

inline Settings settings_of(const Problem& problem) { return problem.solver.own<Settings>(); }

Settings read_settings(const JsonField& solver, ValueReader& values);
/// Throws InputError if they name a field or a term that the problem lacks.
void check_settings(const Problem& problem);

}  // namespace biritz::pinn
