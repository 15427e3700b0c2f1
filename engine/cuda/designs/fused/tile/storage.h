#pragma once

#include <cstddef>
#include <vector>

#include "engine/cuda/phases/packing.h"
#include "engine/cuda/phases/phase_order.h"
#include "kernels/cuda/fused/tile/layout.h"

namespace biritz::cuda {

/// Where a block keeps the arrays of a pipeline. Sizes are in bytes for each group of points.
class Storage {
 public:
  /// Off chip, an array stays in shared memory only until the product that reads it is done.
  Storage(const Pipeline& pipeline, bool on_chip);

  [[nodiscard]] std::size_t shared_bytes() const { return shared_.size; }
  [[nodiscard]] std::size_t tape_bytes() const { return tape_.size; }

  [[nodiscard]] Placement place(const Phase& phase, Role role, int groups) const;

 private:
  const Pipeline& pipeline_;
  bool on_chip_;
  /// For each array its high part and its low part. A lease of no size means none.
  std::vector<Lease> shared_leases_;
  std::vector<Lease> tape_leases_;
  Packing shared_;
  Packing tape_;
};

}  // namespace biritz::cuda
