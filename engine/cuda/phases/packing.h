#pragma once

#include <cstddef>
#include <vector>

namespace biritz::cuda {

/// Space that is needed from one interval to another, both included.
struct Lease {
  std::size_t size = 0;
  int first = 0;
  int last = 0;
};

struct Packing {
  std::vector<std::size_t> offsets;
  std::size_t size = 0;
};

/// Places the leases so that none overlap while both are needed.
Packing pack(const std::vector<Lease>& leases);

}  // namespace biritz::cuda
