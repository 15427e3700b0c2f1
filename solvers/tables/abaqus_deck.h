#pragma once

#include <string_view>

#include "solvers/tables/lines.h"

namespace biritz {

/// Follows the keywords of an Abaqus input file, whose points are the rows below each *Node.
class AbaqusDeck {
 public:
  static bool begins_nodes(std::string_view line);

  /// To be given every line. Throws an InputError for a keyword that makes or moves nodes, or
  /// that may continue their rows in another file.
  bool is_node(const Line& line);

  /// Whether an instance was moved or turned, so that its nodes are not where its part has them.
  [[nodiscard]] bool places_a_part() const { return places_a_part_; }

  /// Whether the deck includes another file, which is not read.
  [[nodiscard]] bool includes_a_file() const { return includes_a_file_; }

 private:
  std::string keyword_;
  bool places_a_part_ = false;
  bool includes_a_file_ = false;
};

}  // namespace biritz
