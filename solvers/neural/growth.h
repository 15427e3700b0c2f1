#pragma once

#include <cstdint>
#include <span>

#include "engine/device.h"
#include "kernels/network_shape.h"

// When networks that Gauss-Newton trains should grow, how far, and how they keep their function.
namespace biritz {

/// The geometric mean of the losses between two fractions of the steps.
double typical_loss(std::span<const double> losses, double from, double to);

/// Whether the last quarter of the steps kept more than this share of the second quarter's loss.
bool keeps_more_than(double share, std::span<const double> losses);

/// Past so many unknowns in one linear system, a step takes more than a few seconds.
std::int64_t most_unknowns(Device device);

/// The factor that gives the initial weights of each unit of a first layer a length of about 1.
double to_unit_length(const LayerShape& first);

/// Puts a network into one that is wider, or has more layers with skips after the same ones. The
/// old units hear nothing from the new, so the function stays the same.
void embed(const NetworkShape& small, std::span<const double> from, const NetworkShape& large,
           std::span<double> to);

}  // namespace biritz
