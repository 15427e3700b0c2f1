#pragma once

#include <functional>
#include <vector>

namespace biritz::fundamental {

/// Divides [from, to] into the fewest intervals that are, to within a few per cent, no longer than
/// `spacing` where they lie. The result has both ends. Throws TooLarge for tens of thousands.
std::vector<double> divide(double from, double to, const std::function<double(double)>& spacing);

}  // namespace biritz::fundamental
