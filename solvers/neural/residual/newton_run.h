#pragma once

#include "solvers/neural/network_method.h"

namespace biritz {

/// A coupled method by Gauss-Newton. It trains the chain's strong residuals until their estimated
/// error meets the tolerance, or the time or the steps run out.
Method by_gauss_newton(NetworkMethod method);

}  // namespace biritz
