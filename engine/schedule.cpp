#include "engine/schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

namespace biritz {

Expr exponential_decay(double initial, double factor) {
  return initial * exp(std::log(factor) * step_index());
}

Expr piecewise_constant(std::vector<double> values, std::vector<double> starts) {
  if (values.size() != starts.size() + 1 || !std::ranges::is_sorted(starts)) {
    throw std::invalid_argument("a piecewise schedule needs ascending starts, and one more value");
  }
  starts.push_back(std::numeric_limits<double>::max());
  return lookup(std::move(values), search(std::move(starts), step_index()));
}

}  // namespace biritz
