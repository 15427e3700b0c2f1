#include "solvers/tables/column_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <set>

#include "solvers/formula/spelling.h"
#include "solvers/geometry/shape.h"
#include "solvers/tables/lines.h"

namespace biritz {
namespace {

using Words = std::initializer_list<std::string_view>;

// In each list, a word comes before those that it starts or ends with.
const Words kUnits{"mm", "cm", "dm", "km", "um", "µm", "μm", "nm", "m", "inch", "in", "ft"};
const Words kQualifiers{"coordinates", "coordinate", "koordinate", "coords", "coord", "location",
                        "loc",         "position",   "pos",        "points", "point", "node"};

/// A column's name, as far as it concerns a coordinate.
struct CoordinateName {
  int axis = 0;
  bool is_plain = false;     ///< "x" or "x1", and at most a length unit in brackets.
  bool is_numbered = false;  ///< "x1", and not "x".
  std::string unit;
};

/// In lower case, without spaces and what joins words. So "x^2" stays apart from "x2".
std::string letters_of(std::string_view text) {
  std::string letters = lower_case(text);
  std::erase_if(letters, [](char c) {
    return std::string_view(" _-.:/'\"()[]").find(c) != std::string::npos;
  });
  return letters;
}

std::optional<int> number_after(std::string_view prefix, std::string_view name) {
  int number = -1;
  const char* end = name.data() + name.size();
  if (!name.starts_with(prefix)) return std::nullopt;
  const bool is_whole = std::from_chars(name.data() + prefix.size(), end, number).ptr == end;
  return is_whole && number >= 0 ? std::optional(number) : std::nullopt;
}

/// Gives the word that it took off, if any.
std::string_view strip_suffix(std::string_view& name, Words words) {
  for (const std::string_view word : words) {
    if (!name.ends_with(word)) continue;
    name.remove_suffix(word.size());
    return word;
  }
  return {};
}

void strip_prefix(std::string_view& name, Words words) {
  const auto* word = std::ranges::find_if(words, [&](auto w) { return name.starts_with(w); });
  if (word != words.end()) name.remove_prefix(word->size());
}

std::optional<CoordinateName> bare_coordinate(std::string_view name) {
  if (name == "x" || name == "y" || name == "z") return CoordinateName{.axis = name[0] - 'x'};
  const std::optional<int> number = number_after("x", name);
  if (!number) return std::nullopt;
  return CoordinateName{.axis = *number - 1, .is_numbered = true};
}

std::optional<CoordinateName> qualified_coordinate(std::string_view name) {
  if (const auto paraview = number_after("points", name)) return CoordinateName{.axis = *paraview};
  for (const char* abaqus : {"coordcoor", "coor"}) {
    if (const auto number = number_after(abaqus, name)) return CoordinateName{.axis = *number - 1};
  }
  const std::string_view unit = strip_suffix(name, kUnits);
  strip_suffix(name, kQualifiers);
  strip_prefix(name, kQualifiers);
  if (name == "east" || name == "easting") name = "x";
  if (name == "north" || name == "northing") name = "y";
  std::optional<CoordinateName> coordinate = bare_coordinate(name);
  if (coordinate) coordinate->unit = unit;
  return coordinate;
}

std::optional<CoordinateName> coordinate_named(std::string_view cell) {
  const std::size_t bracket = std::min(cell.find_first_of("(["), cell.size());
  const std::string name = letters_of(cell.substr(0, bracket));
  std::optional<CoordinateName> coordinate = bare_coordinate(name);
  if (coordinate)
    coordinate->is_plain = bracket == cell.size() || is_length_unit(cell.substr(bracket));
  if (!coordinate) coordinate = qualified_coordinate(name);
  if (coordinate && is_length_unit(cell.substr(bracket))) {
    coordinate->unit = letters_of(cell.substr(bracket));
  }
  return coordinate;
}

/// Such as "X [N]", "X (m/s)" or "X (deg)", which is a component of something else.
bool has_unit_of_no_length(std::string_view cell) {
  const std::size_t bracket = std::min(cell.find_first_of("(["), cell.size());
  const std::string_view unit = cell.substr(bracket);
  const Words others{"n",   "kn",  "mn",  "lb",  "lbf", "kip", "kips", "kgf", "knm",     "nmm",
                     "pa",  "kpa", "mpa", "gpa", "psi", "ksi", "bar",  "deg", "degrees", "°",
                     "rad", "g",   "s",   "v",   "t",   "mt",  "hz",   "k",   "%"};
  return std::ranges::count(others, letters_of(unit)) > 0 ||
         std::ranges::any_of(Words{"/", "*", "·", "^", "²", "Nm"},
                             [&](std::string_view sign) { return unit.find(sign) != unit.npos; });
}

/// The names that a header gives to coordinates.
class Header {
 public:
  Header(const Cells& names, int dimension, std::int64_t line)
      : names_(names), dimension_(dimension), line_(line) {
    for (const std::string_view name : names) coordinates_.push_back(coordinate_named(name));
  }

  [[nodiscard]] std::vector<std::size_t> columns() const {
    // Beside x and y, such names as x_mm or "X [N]" are other columns.
    bool plain_suffice = true;
    for (int axis = 0; axis < dimension_; ++axis) plain_suffice &= !columns_of(axis, true).empty();
    std::vector<std::size_t> columns;
    for (int axis = 0; axis < std::max(dimension_, 3); ++axis) {
      const std::vector<std::size_t> found = columns_of(axis, plain_suffice && axis < dimension_);
      if (found.size() > 1 && axis < dimension_) {
        refuse_line(line_, fmt::format("columns {} and {} both name the coordinate {}",
                                       found[0] + 1, found[1] + 1, axis_name(axis)));
      }
      columns.push_back(found.empty() ? kNoColumn : found.front());
    }
    const std::vector<std::size_t> used(columns.begin(), columns.begin() + dimension_);
    if (std::ranges::count(used, kNoColumn) == 0) require_one_reading(used);
    return columns;
  }

 private:
  [[nodiscard]] std::vector<std::size_t> columns_of(int axis, bool only_plain) const {
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < coordinates_.size(); ++column) {
      const auto& name = coordinates_[column];
      if (name && name->axis == axis && (name->is_plain || !only_plain)) found.push_back(column);
    }
    return found;
  }

  [[nodiscard]] CoordinateName at(std::size_t column) const {
    return coordinates_[column].value_or(CoordinateName{});
  }

  void require_one_reading(const std::vector<std::size_t>& used) const {
    const CoordinateName first = at(used.front());
    // Only the first is asked, as "Y (N)" may mean north.
    if (has_unit_of_no_length(names_[used.front()])) {
      refuse_line(line_,
                  fmt::format("the unit of {} is no length. If that column is the coordinate "
                              "all the same, name it x",
                              in_quotes(names_[used.front()])));
    }
    for (const std::size_t column : used) {
      const CoordinateName name = at(column);
      if (!first.unit.empty() && !name.unit.empty() && name.unit != first.unit) {
        refuse_pair(used.front(), column, "have different units, and none are converted");
      }
      if (name.axis < 3 && name.is_numbered != first.is_numbered) refuse_numbers(used[0], column);
    }
    for (std::size_t column = 0; first.is_numbered && column < names_.size(); ++column) {
      const std::string name = letters_of(names_[column].substr(0, 2));
      if (at(column).axis < 0 || number_after("y", name)) refuse_numbers(used.front(), column);
    }
  }

  [[noreturn]] void refuse_numbers(std::size_t one, std::size_t other) const {
    refuse_pair(one, other,
                "leave open whether x1 and x2 are the first and the second coordinate. Name the "
                "columns that you mean x and y, or x1, x2, … with no others like them");
  }

  [[noreturn]] void refuse_pair(std::size_t one, std::size_t other, const char* cause) const {
    refuse_line(line_, fmt::format("{} and {} {}", in_quotes(names_[one]), in_quotes(names_[other]),
                                   cause));
  }

  Cells names_;
  std::vector<std::optional<CoordinateName>> coordinates_;
  int dimension_;
  std::int64_t line_;
};

}  // namespace

bool is_length_unit(std::string_view cell) {
  return std::ranges::count(kUnits, letters_of(cell)) > 0;
}

bool names_another_coordinate(std::string_view name) {
  static const std::set<std::string> kNames{
      "lat", "latitude", "lon",    "long",     "lng",   "longitude", "r",
      "rho", "ρ",        "radius", "distance", "t",     "th",        "theta",
      "θ",   "phi",      "φ",      "alpha",    "angle", "azimuth",   "bearing"};
  name = name.substr(0, name.find_first_of(" (["));
  const bool is_symbol = name.size() == 1 && name[0] >= 'a' && name[0] < 'x';
  return is_symbol || kNames.contains(lower_case(name.substr(0, name.find_first_of("_/"))));
}

std::vector<std::size_t> coordinate_columns(const Cells& names, int dimension, std::int64_t line) {
  return Header(names, dimension, line).columns();
}

bool mentions_another_order(std::string_view text) {
  constexpr std::size_t kLongestTitle = 1000;
  std::string spaced = lower_case(text.substr(0, kLongestTitle));
  std::ranges::replace_if(
      spaced, [](unsigned char c) { return c != '_' && std::isalnum(c) == 0; }, ' ');
  const Cells words = cells_of(spaced, kSpaces);
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::optional<CoordinateName> name = coordinate_named(*word);
    std::string partner(*word);
    std::ranges::replace(partner, 'y', 'x');
    const auto belongs_before = [&](std::string_view other) {
      const std::optional<CoordinateName> other_name = coordinate_named(other);
      return name && other_name ? other_name->axis < name->axis
                                : other == partner && other != *word;
    };
    if (std::none_of(words.begin(), word, belongs_before) &&
        std::any_of(word, words.end(), belongs_before)) {
      return true;
    }
  }
  return false;
}

}  // namespace biritz
