#include "engine/cuda/phases/packing.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace biritz::cuda {

Packing pack(const std::vector<Lease>& leases) {
  // The lifetimes of a forward and a backward pass nest, so longest first leaves few gaps.
  std::vector<std::size_t> order(leases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return leases[i].first - leases[i].last; });

  Packing packing{.offsets = std::vector<std::size_t>(leases.size())};
  std::multimap<std::size_t, Lease> placed;
  for (const std::size_t index : order) {
    const Lease& lease = leases[index];
    if (lease.size == 0) continue;
    std::size_t offset = 0;
    for (const auto& [start, other] : placed) {
      if (other.last < lease.first || lease.last < other.first) continue;
      if (offset + lease.size <= start) break;
      offset = std::max(offset, start + other.size);
    }
    placed.emplace(offset, lease);
    packing.offsets[index] = offset;
    packing.size = std::max(packing.size, offset + lease.size);
  }
  return packing;
}

}  // namespace biritz::cuda
