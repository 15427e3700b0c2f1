#pragma once

#include <array>

#include "tests/emulator/device.h"

namespace biritz::emulator {

constexpr int kLanes = 32;

/// Gets the operands of all lanes of a warp.
using WarpInstruction = void (*)(const std::array<void*, kLanes>& operands);

/// Returns once every lane of the warp has come here and `instruction` has run.
void execute_in_warp(WarpInstruction instruction, void* operands);

const Block& running_block();

}  // namespace biritz::emulator
