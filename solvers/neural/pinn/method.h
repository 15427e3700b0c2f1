#pragma once

#include "solvers/run/method.h"

// Physics-informed networks for any `Pde`: one for each field, trained on the squares of the
// residuals. docs/internals/pinn.md has the method.
namespace biritz::pinn {

Method by_gauss_newton();
Method by_adam();

}  // namespace biritz::pinn
