#pragma once

#include "engine/checks/path_check.h"

namespace biritz::checks {

/// Solves least-squares problems whose answers are known, by the device's QR.
PathCheck qr_check(Device device, int threads);

}  // namespace biritz::checks
