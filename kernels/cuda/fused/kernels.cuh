// What the generated source of a fused step includes.
#pragma once

#include "kernels/cuda/fused/passes.cuh"
#include "kernels/cuda/fused/update.cuh"
