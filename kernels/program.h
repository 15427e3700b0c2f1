#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/math/ops.h"

namespace biritz {

/// The row-major numbers of a `Table`, which may be replaced between two runs of a program.
struct TableContents {
  std::vector<double> values;
  int columns = 0;
  std::uint64_t version = 0;  ///< Counts the replacements.
};

struct Instruction {
  Op op = Op::constant;
  std::array<int, 3> operands{};  ///< Indices of earlier instructions.
  int index = 0;                  ///< The input row, the random number or the table.
  double constant = 0;  ///< For `column` and `entry`, the place in the row or in the table.
};

/// Straight-line arithmetic on one point, in single-assignment form. The CPU interprets it over
/// blocks of points; CUDA compiles it into its kernels.
struct Program {
  std::vector<Instruction> code;
  std::vector<int> outputs;                                    ///< Indices into `code`.
  std::vector<std::vector<double>> tables;                     ///< Of `lookup` and `search`.
  std::vector<std::shared_ptr<const TableContents>> contents;  ///< Of `column` and `entry`.
};

}  // namespace biritz
