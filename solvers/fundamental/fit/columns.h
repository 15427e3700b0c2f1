#pragma once

#include "solvers/fundamental/fit/placement.h"

namespace biritz::fundamental {

/// What the stencil makes of each unknown of the clusters in turn. They refer to the arguments.
std::vector<ColumnBlock> cluster_columns(std::span<const Cluster> clusters,
                                         const Operator& equation, const Stencil& stencil);

}  // namespace biritz::fundamental
