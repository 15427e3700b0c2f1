#pragma once

#include <string>

#include "engine/device.h"

namespace biritz {

/// The model of the processor or the card.
std::string hardware_name(Device device);

}  // namespace biritz
