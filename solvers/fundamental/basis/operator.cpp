#include "solvers/fundamental/basis/operator.h"

namespace biritz::fundamental {

std::vector<std::pair<double, Powers>> Operator::partials() const {
  std::vector<std::pair<double, Powers>> sum;
  if (has_foundation()) sum.emplace_back(foundation, Powers{});
  for (int first = 0; first < dimension; ++first) {
    Powers powers{};
    powers[first] = 2;
    if (!bends()) sum.emplace_back(1, powers);
    for (int second = first; bends() && second < dimension; ++second) {
      sum.emplace_back(first == second ? 1 : 2, powers).second[second] += 2;
    }
  }
  return sum;
}

}  // namespace biritz::fundamental
