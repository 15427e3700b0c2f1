#include "kernels/cpu/interpreter.h"

#include <algorithm>
#include <utility>

namespace biritz::cpu {
namespace {

/// These are read where they lie, and take no register.
bool is_argument(Op op) { return op == Op::input || op == Op::uniform; }

}  // namespace

Interpreter::Interpreter(Program program) : program_(std::move(program)) {
  for (const Instruction& instruction : program_.code) {
    operations_.push_back(is_arithmetic(instruction.op) ? row_operation(instruction.op) : nullptr);
    if (instruction.op == Op::uniform) {
      uniform_count_ = std::max(uniform_count_, instruction.index + 1);
    }
  }
  assign_registers();
}

/// Reuses a register after the last read of its value, so that long programs stay in the cache.
void Interpreter::assign_registers() {
  const std::vector<Instruction>& code = program_.code;
  const int length = static_cast<int>(code.size());
  std::vector<int> last_read(length, length);
  for (int i = 0; i < length; ++i) {
    for (int k = 0; k < operand_count(code[i].op); ++k) last_read[code[i].operands[k]] = i;
  }
  for (const int output : program_.outputs) last_read[output] = length;

  registers_.assign(length, 0);
  std::vector<int> unused;
  for (int i = 0; i < length; ++i) {
    if (is_argument(code[i].op)) continue;
    if (unused.empty()) unused.push_back(register_count_++);
    registers_[i] = unused.back();
    unused.pop_back();
    for (int k = 0; k < operand_count(code[i].op); ++k) {
      const int operand = code[i].operands[k];
      if (last_read[operand] == i && !is_argument(code[operand].op)) {
        unused.push_back(registers_[operand]);
        last_read[operand] = -1;  // It may be both operands.
      }
    }
  }
}

const double* Interpreter::value_of(int instruction, const Arguments& arguments,
                                    Rows registers) const {
  const Instruction& source = program_.code[instruction];
  if (source.op == Op::input) return arguments.inputs[source.index];
  if (source.op == Op::uniform) return arguments.uniforms[source.index];
  return registers[registers_[instruction]];
}

void Interpreter::read_table(const Instruction& instruction, const unsigned* points, int count,
                             double* result) const {
  const TableContents& table = *program_.contents[instruction.index];
  const double* first = &table.values[static_cast<std::size_t>(instruction.constant)];
  for (int i = 0; i < count; ++i) {
    result[i] =
        instruction.op == Op::entry ? *first : first[std::ptrdiff_t{table.columns} * points[i]];
  }
}

void Interpreter::run_block(const Arguments& arguments, int count, Rows registers) const {
  for (std::size_t i = 0; i < program_.code.size(); ++i) {
    const Instruction& instruction = program_.code[i];
    if (is_argument(instruction.op)) continue;
    double* result = registers[registers_[i]];
    const auto operand = [&](int k) {
      return value_of(instruction.operands[k], arguments, registers);
    };
    if (operations_[i] != nullptr) {
      operations_[i](operand(0), operand(1), operand(2), result, count);
    } else if (instruction.op == Op::column || instruction.op == Op::entry) {
      read_table(instruction, arguments.points, count, result);
    } else if (operand_count(instruction.op) == 0) {
      std::fill_n(result, count,
                  instruction.op == Op::step ? arguments.step : instruction.constant);
    } else {
      const double* table = program_.tables[instruction.index].data();
      const int size = static_cast<int>(program_.tables[instruction.index].size());
      const bool is_lookup = instruction.op == Op::lookup;
      std::transform(operand(0), operand(0) + count, result, [=](double key) {
        return is_lookup ? table_lookup(table, size, key) : table_search(table, size, key);
      });
    }
  }
}

void Interpreter::run(const Arguments& arguments, int count, Rows outputs, double* scratch) const {
  const Rows registers{scratch, kBlock};
  for (int first = 0; first < count; first += kBlock) {
    const int size = std::min(kBlock, count - first);
    const Arguments block{arguments.inputs.from_point(first), arguments.uniforms.from_point(first),
                          arguments.step,
                          arguments.points != nullptr ? arguments.points + first : nullptr};
    run_block(block, size, registers);
    for (int row = 0; row < output_count(); ++row) {
      std::copy_n(value_of(program_.outputs[row], block, registers), size, outputs[row] + first);
    }
  }
}

}  // namespace biritz::cpu
