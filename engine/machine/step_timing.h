#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace biritz {

double median_of(std::vector<double> values);

/// Runs this many steps, and waits for them.
using Advance = std::function<void(std::int64_t)>;

/// The median time of a whole step (sampling, gradient, Adam), over batches that take about
/// `budget_seconds` in all.
double seconds_per_step(const Advance& advance, double budget_seconds);

}  // namespace biritz
