#pragma once

#include <cstddef>
#include <vector>

#include "kernels/cpu/row_operations.h"
#include "kernels/cpu/rows.h"
#include "kernels/program.h"

namespace biritz::cpu {

/// Runs a program one instruction at a time over a block of points, so that the arithmetic is
/// vectorised and the cost of dispatch is shared.
class Interpreter {
 public:
  static constexpr int kBlock = 128;

  struct Arguments {
    Rows inputs;
    Rows uniforms;
    double step = 0;
    const unsigned* points = nullptr;  ///< Their indices in their set, for `Op::column`.
  };

  explicit Interpreter(Program program);

  [[nodiscard]] int output_count() const { return static_cast<int>(program_.outputs.size()); }
  /// One more than the index of the last random number that it reads.
  [[nodiscard]] int uniform_count() const { return uniform_count_; }
  [[nodiscard]] std::size_t scratch_size() const { return std::size_t{kBlock} * register_count_; }

  /// The outputs must not overlap the rows that it reads.
  void run(const Arguments& arguments, int count, Rows outputs, double* scratch) const;

 private:
  void assign_registers();
  [[nodiscard]] const double* value_of(int instruction, const Arguments& arguments,
                                       Rows registers) const;
  void read_table(const Instruction& instruction, const unsigned* points, int count,
                  double* result) const;
  void run_block(const Arguments& arguments, int count, Rows registers) const;

  Program program_;
  std::vector<RowOperation> operations_;  ///< By instruction; null unless it is arithmetic.
  std::vector<int> registers_;            ///< By instruction.
  int register_count_ = 0;
  int uniform_count_ = 0;
};

}  // namespace biritz::cpu
