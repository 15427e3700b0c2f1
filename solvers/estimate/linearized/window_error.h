#pragma once

#include <random>
#include <vector>

#include "solvers/estimate/linearized/correction.h"

namespace biritz::linearized {

/// The error has several sources, and each is a column that passes from window to window.
struct Sources {
  static constexpr int kDraws = 16;
  static constexpr int kGroups = 16;

  /// The residuals as they are, which give the correction.
  static constexpr int kFound = 0;
  /// The first of the draws of the data's noise.
  static constexpr int kNoise = 1;
  /// The first of as many for the misfit of the data that their noise does not explain.
  static constexpr int kMisfit = kNoise + kDraws;
  /// The first of the groups of windows, each with what the correction leaves of its residuals.
  static constexpr int kLeft = kMisfit + kDraws;
  static constexpr int kCount = kLeft + kGroups;
};

/// For what is not linear, and for the scatter of the points.
inline constexpr double kMargin = 1.5;

/// The first so many fields are those whose errors count.
inline int counted_fields(const Pde& pde) {
  return static_cast<int>(pde.fields.size()) - pde.auxiliary_fields;
}

struct ParameterError {
  double of_fit = 0;
  double of_noise = 0;
};

struct WindowError {
  Matrix changes;       ///< Of the parameters, for each of `Sources`.
  Matrix mean_squares;  ///< Of the errors, with a row for each of `Sources` and a column for each
                        ///< field.
  /// The error that the residuals which are left would cause if they were typical ones.
  double of_rough_residuals = 0;
  std::vector<double> harms;  ///< What is left of each term adds about this much to the error here.
  std::vector<ParameterError> constants;
};

/// `inherited` are the changes of the window before, if any. `group` is below `Sources::kGroups`.
/// The corrector must have the least damping.
WindowError window_error(const Pde& pde, const pinn::Terms& terms, const ErrorEquation& equation,
                         Corrector& corrector, const Matrix& inherited, int group,
                         std::mt19937_64& random);

}  // namespace biritz::linearized
