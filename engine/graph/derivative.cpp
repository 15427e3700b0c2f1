#include "engine/graph/derivative.h"

#include <algorithm>
#include <iterator>

namespace biritz {

Derivative operator*(const Derivative& a, const Derivative& b) {
  Derivative both;
  std::ranges::merge(a.axes, b.axes, std::back_inserter(both.axes));
  std::ranges::merge(a.laplacians, b.laplacians, std::back_inserter(both.laplacians));
  return both;
}

}  // namespace biritz
