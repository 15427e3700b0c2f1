#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/device.h"
#include "engine/network.h"
#include "engine/newton/newton_backend.h"
#include "engine/point_set.h"
#include "engine/table.h"
#include "engine/tensor.h"

namespace biritz {

struct SelectionOptions {
  std::uint64_t seed = 0;
  /// If the GPU fails, the CPU takes over, even where the GPU was asked for: it picks the same
  /// points.
  Device device;
  int threads = 0;  ///< CPU threads; 0 means all cores.
  Notify on_note;
};

/// Draws candidates, and picks among them in proportion to |size|, such as that of a residual. A
/// candidate may be picked several times. A size that is not finite counts as 0, and if all sizes
/// are 0, the candidates are picked evenly.
class PointSelector {
 public:
  /// A row of the table is `columns` at a chosen point: its coordinates, and perhaps a normal or
  /// `size` itself. They may read whatever an integrand may, with the round as the step.
  PointSelector(const PointSet& candidates, const Expr& size, const ExprVector& columns,
                const std::vector<Network>& networks, const SelectionOptions& options = {});

  /// Replaces every row. The same seed, round and weights pick the same candidates on every device
  /// and rank, unless rounding tips a size over a threshold. It is not collective.
  ///
  /// Returns the mean of |size| over the candidates. That over a point's own |size| is the weight
  /// which makes a mean over the table an unbiased one over the candidates.
  double fill(Table& table, const Weights& weights, std::int64_t round);

 private:
  double choose(std::vector<double>& chosen, const Weights& weights, std::int64_t round);

  std::vector<Network> networks_;
  SelectionOptions options_;
  newton::ResidualPlan plan_;
  int columns_;
  Device device_;
  std::unique_ptr<newton::Residuals> values_;  ///< Made on the first use of a device.
  Tensor candidates_;
};

}  // namespace biritz
