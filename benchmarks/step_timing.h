#pragma once

#include "engine/trainer.h"

namespace biritz {

/// The median time of a whole step (sampling, gradient, Adam), over batches that take about
/// `budget_seconds` in all.
double seconds_per_step(Trainer& trainer, double budget_seconds);

}  // namespace biritz
