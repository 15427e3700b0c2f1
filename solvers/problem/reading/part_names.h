#pragma once

#include <map>
#include <string>
#include <vector>

#include "solvers/geometry/domain.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// The names by which a boundary condition picks parts: each part's own, and each whole shape's.
class PartNames {
 public:
  /// Fails at `field`, the domain's, if a hole's name is taken.
  PartNames(const Domain& domain, const JsonField& field);

  /// The parts that this string names.
  [[nodiscard]] const std::vector<int>& find(const JsonField& name) const;

 private:
  std::map<std::string, std::vector<int>> parts_;  ///< By the `folded` name.
  std::vector<std::string> suggestions_;
};

/// Ascending parts in words, with one name for all those of a shape, such as "xmin and duct".
std::string parts_in_words(const Domain& domain, const std::vector<int>& parts);

}  // namespace biritz
