#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace biritz {

/// The loss or the weights stopped being finite.
class Divergence : public std::runtime_error {
 public:
  explicit Divergence(std::int64_t step)
      : std::runtime_error("training turned to NaN or infinity at step " +
                           std::to_string(step + 1)),
        step_(step) {}

  /// The index of the first step whose loss, or whose update, was not finite.
  [[nodiscard]] std::int64_t step() const { return step_; }

 private:
  std::int64_t step_;
};

}  // namespace biritz
