#pragma once

#include "engine/checks/path_check.h"

namespace biritz::fundamental {

/// Solves least-squares problems whose answers are known, by the device's QR.
checks::PathCheck qr_check(Device device, int threads);

}  // namespace biritz::fundamental
