#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// A table's numbers, by name.
struct NamedNumbers {
  std::vector<std::string> names;
  std::vector<std::vector<double>> numbers;  ///< All as long, and not empty.
};

/// Reads the tables that a problem file gives as a path, as {"file": PATH}, or as lists of numbers
/// under the columns' names. A path is relative to the problem file.
class ColumnReader {
 public:
  explicit ColumnReader(const std::string& problem_file)
      : folder_(std::filesystem::path(problem_file).parent_path()) {}

  static bool is_table(const JsonField& field);

  /// The values of each field that the table has, at points in the problem's domain. Its other
  /// keys must be among `options`.
  std::vector<Measurements> samples(const JsonField& field, const Problem& problem,
                                    std::size_t most_rows,
                                    const std::vector<std::string>& options = {});
  /// Every column, in its order. Those of a file with no header are named by their numbers.
  NamedNumbers all(const JsonField& field, std::size_t most_rows);

  /// Each that came from a file, with the value that names it.
  std::vector<std::pair<JsonField, NamedNumbers>> from_files;
  std::vector<std::string> warnings;

 private:
  NamedNumbers read_file(const JsonField& path, int space, std::vector<std::string> names,
                         const std::vector<std::string>& optional, std::size_t most_rows);

  std::filesystem::path folder_;
};

/// The index of the input with this name, or of the axis that "X" or "x2" stands for.
std::optional<int> input_named(const Pde& pde, const std::string& name);

}  // namespace biritz
