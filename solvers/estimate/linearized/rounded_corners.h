#pragma once

#include "solvers/estimate/linearized/unseen_data.h"

namespace biritz::linearized {

/// Where two hinged or guided edges of a fourth-order problem meet, the slope must vanish, though
/// at a wide corner only over a tiny distance. Networks keep the slope, with hardly any residual,
/// and so solve the problem with a rounded corner, which is another (Babuška's paradox).
///
/// `sizes` are the root mean squares of the fields.
UnseenData find_rounded_corners(const Problem& problem, pinn::Span span, const TimeWindow& window,
                                std::span<const double> sizes);

}  // namespace biritz::linearized
