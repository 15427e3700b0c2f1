#pragma once

#include <array>

#include "solvers/run/method.h"

namespace biritz {

/// One of the paper's four methods, which either optimiser may train.
struct NetworkMethod {
  const char* name;
  bool is_fourier;  ///< Whether the first layer is.
  bool is_coupled;  ///< Whether it splits the equation into Poisson problems.
};

inline constexpr NetworkMethod kDrm{"drm", false, false};
inline constexpr NetworkMethod kFdrm{"fdrm", true, false};
inline constexpr NetworkMethod kCdnn{"cdnn", false, true};
inline constexpr NetworkMethod kFcdnn{"fcdnn", true, true};
inline constexpr std::array kPaperMethods{kDrm, kFdrm, kCdnn, kFcdnn};

/// A row of the table of methods, with all that does not depend on the optimiser.
Method row_for(NetworkMethod method);

/// Throws InputError for what no network can take.
void check_for_networks(const Problem& problem);

}  // namespace biritz
