#pragma once

namespace biritz {

/// A solution's relative L2 distance from an independent one, and how uncertain that one is.
struct ErrorEstimate {
  double difference = 0;
  double of_reference = 0;

  [[nodiscard]] double total() const { return difference + of_reference; }
};

}  // namespace biritz
