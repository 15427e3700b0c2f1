#pragma once

#include <array>
#include <vector>

#include "kernels/math/ops.h"

namespace biritz {

struct Instruction {
  Op op = Op::constant;
  std::array<int, 3> operands{};  ///< Indices of earlier instructions.
  int index = 0;                  ///< The input row, the random number or the table.
  double constant = 0;
};

/// Straight-line arithmetic on one point, in single-assignment form. The CPU interprets it over
/// blocks of points; CUDA compiles it into its kernels.
struct Program {
  std::vector<Instruction> code;
  std::vector<int> outputs;  ///< Indices into `code`.
  std::vector<std::vector<double>> tables;
};

}  // namespace biritz
