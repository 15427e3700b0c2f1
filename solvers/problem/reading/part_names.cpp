#include "solvers/problem/reading/part_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

/// Every name that picks this part.
std::set<std::string> names_of_part(const Domain& domain, const Part& part) {
  const Shape& shape = domain.shape(part.shape);
  std::vector<std::string> faces = {face_name(shape, part.face)};
  if (std::holds_alternative<Box>(shape)) {
    faces.push_back(fmt::format("x{}{}", part.face / 2 + 1, part.face % 2 == 0 ? "min" : "max"));
  }
  std::vector<std::string> owners = {domain.shape_name(part.shape)};
  if (part.shape > 0) owners.push_back(fmt::format("hole{}", part.shape));

  std::set<std::string> names;
  for (const std::string& owner : owners) {
    names.insert(folded(owner));
    for (const std::string& face : faces) {
      if (!face.empty()) names.insert(folded(part.shape == 0 ? face : owner + '.' + face));
    }
  }
  return names;
}

}  // namespace

PartNames::PartNames(const Domain& domain, const JsonField& field) {
  const std::vector<Part>& parts = domain.parts();
  for (int index = 0; index < std::ssize(parts); ++index) {
    const Part& part = parts[index];
    for (const std::string& name : names_of_part(domain, part)) {
      std::vector<int>& named = parts_[name];
      if (!named.empty() && parts[named.front()].shape != part.shape) {
        field.at("holes").fail(fmt::format(
            "the name {} stands for two parts of the boundary; rename the hole", in_quotes(name)));
      }
      named.push_back(index);
    }
    const std::string owner = domain.shape_name(part.shape);
    if (part.face == 0 && part.name != owner) suggestions_.push_back(owner);
    if (index == 0 || parts[index - 1].name != part.name) suggestions_.push_back(part.name);
  }
}

const std::vector<int>& PartNames::find(const JsonField& name) const {
  const auto named = parts_.find(folded(name.text()));
  if (named == parts_.end()) name.fail(unknown_name("part", name.text(), suggestions_));
  return named->second;
}

std::string parts_in_words(const Domain& domain, const std::vector<int>& parts) {
  const std::vector<Part>& all = domain.parts();
  std::vector<std::string> names;
  for (auto first = parts.begin(); first != parts.end();) {
    const int shape = all[*first].shape;
    const auto last =
        std::find_if(first, parts.end(), [&](int i) { return all[i].shape != shape; });
    const auto faces = std::ranges::equal_range(all, shape, {}, &Part::shape);
    // The few faces of a plain outer shape say more than "outer" does.
    if (last - first == std::ssize(faces) && (shape > 0 || faces.size() > 6)) {
      names.push_back(domain.shape_name(shape));
    } else {
      for (auto part = first; part != last; ++part) names.push_back(all[*part].name);
    }
    first = last;
  }
  names.erase(std::ranges::unique(names).begin(), names.end());
  return in_words(names);
}

}  // namespace biritz
