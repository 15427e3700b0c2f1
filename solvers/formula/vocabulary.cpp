#include "solvers/formula/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "engine/error.h"
#include "engine/graph/calculus.h"
#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/tokens.h"
#include "solvers/formula/vector_calculus.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxNormalDerivatives = 3;

/// "xxy" gives x, x and y, and "x4t" x4 and t. Other text gives nothing.
std::vector<std::string_view> axes_in(std::string_view suffix) {
  std::vector<std::string_view> axes;
  while (!suffix.empty()) {
    if (std::string_view("xyztn").find(suffix[0]) == std::string_view::npos) return {};
    const std::size_t length = suffix[0] == 'x' ? suffix.find_first_not_of("0123456789", 1) : 1;
    axes.push_back(suffix.substr(0, length));
    suffix.remove_prefix(axes.back().size());
  }
  return axes;
}

std::string coordinates_in_words(int dimension) {
  if (dimension == 0) return R"(a problem with no "domain" has only t)";
  const char* few = dimension == 1 ? "only x" : dimension == 2 ? "only x and y" : "only x, y and z";
  return fmt::format("this {}-D domain has {}", dimension,
                     dimension > 3 ? fmt::format("x1 to x{}", dimension) : few);
}

std::string unknown_field(const std::string& name, const std::vector<std::string>& known) {
  return fmt::format(
      R"(unknown field {0}: "fields" has {1}. List every unknown there, as in "fields": [{0}])",
      in_quotes(name), in_words(known));
}

constexpr const char* kNoTime =
    R"(the problem is not time-dependent: t needs "time": [START, END], and the equation as a text)";

}  // namespace

std::optional<int> Vocabulary::axis_named(std::string_view name) {
  if (name == "x" || name == "y" || name == "z") return name[0] - 'x';
  if (!name.starts_with('x')) return std::nullopt;
  int number = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + 1, end, number);
  return error == std::errc() && stop == end && number > 0 ? std::optional(number - 1)
                                                           : std::nullopt;
}

bool Vocabulary::is_field(const Expr& leaf) {
  return leaf.node().symbol && !leaf.node().symbol->axes.empty();
}

std::vector<std::string> Vocabulary::fields() const {
  std::vector<std::string> found;
  for (const auto& [name, value] : names) {
    if (is_field(value)) found.push_back(name);
  }
  return found;
}

bool Vocabulary::is_derivative(std::string_view name) const {
  const std::size_t bar = name.rfind('_');
  if (bar == std::string_view::npos) return false;
  const auto field = names.find(name.substr(0, bar));
  return field != names.end() && is_field(field->second) && !axes_in(name.substr(bar + 1)).empty();
}

std::optional<Expr> Vocabulary::field_in(std::string_view name) const {
  const auto found = names.find(is_derivative(name) ? name.substr(0, name.rfind('_')) : name);
  if (found == names.end() || !is_field(found->second)) return std::nullopt;
  return found->second;
}

Expr Vocabulary::derivative_named(std::string_view name) const {
  const std::size_t bar = name.rfind('_');
  Expr result = names.find(name.substr(0, bar))->second;
  const std::vector<std::string_view> axes = axes_in(name.substr(bar + 1));
  const std::size_t across = std::ranges::count(axes, "n");
  if (std::ssize(axes) > kHighestDerivative ||
      across > (dimension > 3 ? 2 : kMaxNormalDerivatives)) {
    throw InputError("the order of this derivative is past the limit");
  }
  for (const std::string_view letter : axes) {
    const int axis = axis_named(letter).value_or(dimension);
    if (letter == "t" && !has_time) throw InputError(kNoTime);
    if (letter == "n" && dimension > 0) {
      result = dot(gradient(result, dimension), normal);
    } else if (letter == "t" || axis < dimension) {
      result = derivative(result, axis);
    } else {
      throw InputError(
          fmt::format("there is no coordinate {}: {}", letter, coordinates_in_words(dimension)));
    }
  }
  return result;
}

std::string Vocabulary::objection_to(const std::string& name) const {
  if (!is_name(name))
    return "a name is a letter from a to z, followed by such letters, digits or underscores";
  if (name == "pi" || axis_named(name).value_or(dimension) < dimension ||
      (name == "t" && has_time)) {
    return name + " is built in, and cannot be defined again";
  }
  if (names.contains(name) || tables.contains(name)) {
    return name + " is already the name of a field, a parameter, a range or a table";
  }
  if (is_derivative(name)) return name + " is the name of a derivative; choose another";
  return "";
}

std::string Vocabulary::advice_on(const std::string& name, bool has_prime) const {
  const std::string lower = lower_case(name);
  const std::vector<std::string> known = fields();
  if (has_prime && !known.empty()) return unknown_field(name, known);
  if (axis_named(lower) || lower == "x0") {
    return fmt::format("there is no coordinate {}: {}", name, coordinates_in_words(dimension));
  }
  if (!has_time && (name == "t" || name == "time")) return kNoTime;
  if (known.empty()) {
    if (lower != "u" && !lower.starts_with("u_") && lower != "ux" && lower != "uy") return "";
    return R"x(this formula cannot use the solution u. Give a nonlinear equation as a text, as in "equation": "-lap(u) = exp(u)")x";
  }
  if (name == "i" || name == "j") {
    return fmt::format(
        R"(unknown name "{}". Numbers are real, so give a complex unknown as two "fields")", name);
  }
  if (lower == "curl" || lower == "rot")
    return "there is no curl; write its components, as in v_x - u_y";
  for (const std::string& field : known) {
    if (dimension > 0 && (name == field + "_r" || name == field + "_rr")) {
      return fmt::format(
          "unknown name {0}; coordinates are Cartesian, so call a radius x, as in {1}_xx + {1}_x/x",
          in_quotes(name), field);
    }
    if (name.starts_with(field) && !axes_in(name.substr(field.size())).empty()) {
      return fmt::format("unknown name {}; a derivative is written {}_{}", in_quotes(name), field,
                         name.substr(field.size()));
    }
    if (name == "d" + field || name == "d2" + field || name.starts_with(field + "_")) {
      return fmt::format("unknown name {0}; derivatives are written {1}_{2} or {1}_{2}{2}",
                         in_quotes(name), field, dimension > 0 ? 'x' : 't');
    }
  }
  const std::size_t bar = name.rfind('_');
  if (bar == std::string::npos || axes_in(name.substr(bar + 1)).empty()) return "";
  return unknown_field(name.substr(0, bar), known) +
         ". The derivative of anything else is written diff(a, x)";
}

}  // namespace biritz
