#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernels/cpu/interpreter.h"
#include "kernels/math/philox.h"

namespace biritz::cpu {

/// Draws points, with rejection, and computes rows of numbers for them.
class PointSampler {
 public:
  PointSampler(const std::optional<Program>& accept, Program rows);

  [[nodiscard]] std::size_t scratch_size() const;

  /// For the points with indices first … first + count − 1.
  void run(Draw draw, std::int64_t first, int count, Rows outputs, double* scratch) const;

 private:
  struct Block;

  void find_accepted_attempts(Draw draw, Block& block, double* scratch) const;
  static void run_on(const Interpreter& program, Draw draw, const Block& block, Rows outputs,
                     double* scratch);

  std::optional<Interpreter> accept_;
  Interpreter rows_;
};

}  // namespace biritz::cpu
