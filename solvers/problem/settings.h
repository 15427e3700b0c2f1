#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/device.h"

namespace biritz {

inline constexpr const char* kAutomaticMethod = "auto";
/// The default for an equation that is given as text.
inline constexpr double kTypedTolerance = 1e-3;

/// A setting that a file gives once for all methods, or method by method.
template <class T>
struct PerMethod {
  std::map<std::string, T> values;

  [[nodiscard]] std::optional<T> of(const std::string& method) const {
    const auto found = values.find(method);
    return found == values.end() ? std::nullopt : std::optional<T>(found->second);
  }
};

/// What several methods share of the file's `solver` section, checked for range. What it leaves out
/// is empty, as most defaults depend on the method and the problem.
struct SolverSettings {
  std::string method = kAutomaticMethod;
  std::string optimizer;
  std::optional<double> tolerance;  ///< Of the relative L2 error.
  std::optional<double> max_seconds;
  Precision precision = Precision::automatic;
  std::uint64_t seed = 0;
  std::optional<bool> normalize;  ///< Whether to scale the coordinates and the data.

  PerMethod<std::vector<int>> widths;
  std::optional<std::vector<double>> frequencies;  ///< κ, repeated along the Fourier layer.
  PerMethod<double> fourier_scale;                 ///< s in cos(sκz).

  std::optional<std::int64_t> steps;
  std::optional<std::int64_t> interior_points;
  std::optional<std::int64_t> boundary_points;

  std::optional<std::int64_t> test_every;
  /// At most one of these is set: a number of random points, or of a grid's intervals on each axis.
  std::optional<std::int64_t> test_points;
  std::optional<std::int64_t> test_grid;

  /// The file's keys that only some methods heed.
  std::vector<std::string> keys_for_methods;
  std::vector<std::any> of_methods;

  /// What a `Method::read_settings` has returned.
  template <class Settings>
  [[nodiscard]] Settings own() const {
    for (const std::any& settings : of_methods) {
      if (const auto* found = std::any_cast<Settings>(&settings)) return *found;
    }
    return {};
  }
};

}  // namespace biritz
