#include "engine/cuda/phases/program_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace biritz::cuda {
namespace {

/// The time to compile a function grows faster than its length, so long programs come in pieces.
constexpr int kPieceLength = 400;
constexpr int kMostInlinedCalls = 24;

/// NVRTC has no literal for an infinity or a NaN, so tables and such constants are given as bits.
std::string bits_of(double value) {
  return fmt::format("{:#x}", std::bit_cast<std::uint64_t>(value));
}

std::string literal(double value) {
  return std::isfinite(value) ? fmt::format("{:a}", value)
                              : fmt::format("double_from_bits({})", bits_of(value));
}

/// Whether the operation expands to dozens of instructions.
bool is_call(const Instruction& instruction) {
  const Op op = instruction.op;
  return (op >= Op::sqrt && op <= Op::erf) || (op >= Op::divide && op <= Op::atan2);
}

class ProgramWriter {
 public:
  ProgramWriter(const std::string& name, const Program& program)
      : name_(name),
        program_(program),
        outline_calls_(std::ranges::count_if(program.code, is_call) > kMostInlinedCalls),
        last_piece_(program.code.size()),
        slots_(program.code.size(), -1) {
    for (int i = 0; i < length(); ++i) {
      const Instruction& instruction = program.code[i];
      for (int k = 0; k < operand_count(instruction.op); ++k) {
        last_piece_[instruction.operands[k]] = i / kPieceLength;
      }
    }
    for (int k = 0; k < std::ssize(program.outputs); ++k) outputs_.emplace(program.outputs[k], k);
  }

  std::string write() {
    std::string text;
    for (std::size_t i = 0; i < program_.tables.size(); ++i) {
      text += fmt::format("BIRITZ_TABLE unsigned long long {}_table{}[] = {{", name_, i);
      for (const double entry : program_.tables[i]) text += bits_of(entry) + ",\n";
      text += "};\n";
    }
    text += fmt::format("struct {} {{\n", name_);
    const std::string body = length() <= kPieceLength ? piece(0) : define_pieces(text);
    return text + function("BIRITZ_DEVICE", "run", "", body) + "};\n";
  }

 private:
  [[nodiscard]] int length() const { return static_cast<int>(program_.code.size()); }

  static std::string function(const char* kind, const std::string& name, const char* parameters,
                              const std::string& body) {
    return fmt::format(
        "template <class Point, class T = typename Point::Real>\n"
        "static {} void {}(Point& point{}) {{\n{}}}\n",
        kind, name, parameters, body);
  }

  /// Appends the pieces to `text`, and returns the code that calls them.
  std::string define_pieces(std::string& text) {
    std::string calls;
    for (int index = 0; index * kPieceLength < length(); ++index) {
      const std::string name = fmt::format("piece{}", index);
      text += function("BIRITZ_OUTLINED", name, ", T* live", piece(index));
      calls += fmt::format("  {}(point, live);\n", name);
    }
    return fmt::format("  T live[{}];\n", slot_count_ + 1) + calls;
  }

  std::string piece(int index) {
    first_ = index * kPieceLength;
    random_groups_.clear();
    std::string text;
    for (int i = first_; i < std::min(length(), first_ + kPieceLength); ++i) {
      const Instruction& instruction = program_.code[i];
      if (instruction.op == Op::uniform && random_groups_.insert(instruction.index / 4).second) {
        text += fmt::format("  const PhiloxBlock bits{0} = point.random_bits({0});\n",
                            instruction.index / 4);
      }
      if (instruction.op != Op::constant) {
        text += fmt::format("  const T v{} = {};\n", i, expression(instruction));
        if (last_piece_[i] > index) text += fmt::format("  live[{}] = v{};\n", take_slot(i), i);
      }
      const auto [begin, end] = outputs_.equal_range(i);
      for (auto output = begin; output != end; ++output) {
        text += fmt::format("  point.output({}, {});\n", output->second, value(i));
      }
    }
    free_slots_.insert(free_slots_.end(), expiring_[index].begin(), expiring_[index].end());
    return text;
  }

  /// A place for a value that later pieces read.
  int take_slot(int instruction) {
    if (free_slots_.empty()) free_slots_.push_back(slot_count_++);
    slots_[instruction] = free_slots_.back();
    free_slots_.pop_back();
    expiring_[last_piece_[instruction]].push_back(slots_[instruction]);
    return slots_[instruction];
  }

  [[nodiscard]] std::string value(int index) const {
    const Instruction& instruction = program_.code[index];
    if (instruction.op == Op::constant) return fmt::format("T({})", literal(instruction.constant));
    return index < first_ ? fmt::format("live[{}]", slots_[index]) : fmt::format("v{}", index);
  }

  [[nodiscard]] std::string expression(const Instruction& instruction) const {
    const int index = instruction.index;
    std::vector<std::string> operands(operand_count(instruction.op));
    std::transform(instruction.operands.begin(), instruction.operands.begin() + operands.size(),
                   operands.begin(), [&](int operand) { return value(operand); });
    switch (instruction.op) {
      case Op::input:
        return fmt::format("point.input({})", index);
      case Op::uniform:
        return fmt::format("to_uniform(bits{}.word[{}])", index / 4, index % 4);
      case Op::step:
        return "point.step()";
      case Op::column:
      case Op::entry:
        return fmt::format("point.table_entry({}, {}, {})", index,
                           static_cast<long long>(instruction.constant),
                           instruction.op == Op::column ? program_.contents[index]->columns : 0);
      case Op::lookup:
      case Op::search:
        return fmt::format("table_{}(reinterpret_cast<const double*>({}_table{}), {}, {})",
                           instruction.op == Op::lookup ? "lookup" : "search", name_, index,
                           program_.tables[index].size(), operands[0]);
      default:
        return fmt::format("apply{}<Op({})>({})",
                           outline_calls_ && is_call(instruction) ? "_outlined" : "",
                           static_cast<int>(instruction.op), fmt::join(operands, ", "));
    }
  }

  const std::string& name_;
  const Program& program_;
  bool outline_calls_;
  std::multimap<int, int> outputs_;  ///< By instruction.

  std::vector<int> last_piece_;  ///< That reads each instruction.
  std::vector<int> slots_;
  std::vector<int> free_slots_;
  std::map<int, std::vector<int>> expiring_;  ///< The slots that each piece is the last to read.
  int slot_count_ = 0;

  int first_ = 0;  ///< Instruction of the piece being written.
  std::set<int> random_groups_;
};

}  // namespace

std::string program_source(const std::string& name, const Program& program) {
  return ProgramWriter(name, program).write();
}

std::string source_file(std::string_view header, std::string_view body) {
  return fmt::format("#include \"kernels/cuda/{}\"\nnamespace biritz::cuda {{\n{}}}\n", header,
                     body);
}

}  // namespace biritz::cuda
