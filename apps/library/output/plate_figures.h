#pragma once

#include <span>
#include <vector>

#include "apps/library/output/figures.h"

namespace biritz::app {

/// Draws a column at the view's nodes. If `ranges` has the plot's quantity, its extremes are marked
/// and bound the scale: both, or only the greatest or the least for a `sign` of 1 or −1.
Canvas draw_with_extremes(const View& view, FieldPlot plot, const Column& column,
                          std::span<const QuantityRange> ranges, int sign = 0);

/// The greatest and the least values of a plate with load cases. They refer to the arguments.
std::vector<Figure> envelope_figures(const Report& whole, const View& view,
                                     const Columns& envelope);

}  // namespace biritz::app
