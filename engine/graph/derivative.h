#pragma once

#include <compare>
#include <vector>

namespace biritz {

/// A product of derivatives in the coordinates. With no factor, it leaves a function as it is.
struct Derivative {
  std::vector<int> axes;  ///< One ∂ᵢ for each. Ascending, so ∂₀∂₀∂₁ is {0, 0, 1}.
  /// One Σ wᵢ∂ᵢ² for each, given by its weights w, of which the last is not 0. Ascending.
  std::vector<std::vector<double>> laplacians;

  [[nodiscard]] int order() const { return static_cast<int>(axes.size() + 2 * laplacians.size()); }

  std::partial_ordering operator<=>(const Derivative&) const = default;
};

/// One after the other.
Derivative operator*(const Derivative& a, const Derivative& b);

}  // namespace biritz
