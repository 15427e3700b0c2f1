#pragma once

#include <random>
#include <vector>

#include "solvers/estimate/linearized/correction.h"

namespace biritz::linearized {

/// The error has several sources, and each is a column that passes from window to window.
struct Sources {
  static constexpr int kDraws = 12;
  static constexpr int kGroups = 16;

  /// The residuals as they are, which give the correction.
  static constexpr int kFound = 0;
  /// What the correction leaves of them, with random signs: how far other points would move it.
  static constexpr int kScatter = 1;
  /// Draws of the data's noise.
  static constexpr int kNoise = kScatter + kDraws;
  /// What it leaves, with the signs that do most harm. Neighbouring windows may share a column.
  static constexpr int kLeft = kNoise + kDraws;
  static constexpr int kCount = kLeft + kGroups;
};

struct ConstantError {
  double of_fit = 0;
  double of_noise = 0;
};

struct WindowError {
  Matrix changes;                    ///< Of the parameters, for each of `Sources`.
  std::vector<double> mean_squares;  ///< Of the fields' errors, for each of `Sources`.
  double of_rough_residuals = 0;     ///< The root mean square error that no change can show.
  std::vector<double> harms;         ///< Of each term's residuals, in this window.
  std::vector<ConstantError> constants;
};

/// `inherited` are the changes of the window before, if any. `group` is below `Sources::kGroups`.
WindowError window_error(const Pde& pde, const pinn::Terms& terms, const ErrorEquation& equation,
                         Corrector& corrector, const Matrix& inherited, int group,
                         std::mt19937_64& random);

}  // namespace biritz::linearized
