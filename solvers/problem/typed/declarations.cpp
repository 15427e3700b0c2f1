#include "solvers/problem/typed/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/graph/symbols.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/tokens.h"
#include "solvers/geometry/checks.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxFields = 64;
constexpr std::size_t kMaxParameters = 100;
constexpr std::size_t kMaxRanges = 32;
constexpr std::size_t kMaxTables = 100;

std::vector<std::pair<std::string, JsonField>> members_at(const JsonField& root,
                                                          std::string_view key, std::size_t limit) {
  const std::optional<JsonField> object = root.find(key);
  return object ? object->members(limit) : std::vector<std::pair<std::string, JsonField>>();
}

/// "u", or "a(x, y)".
Unknown read_field(const JsonField& field, const Pde& pde) {
  const std::vector<Token> tokens = field.blame([&] { return tokenize(field.text()); });
  Unknown unknown{std::string(tokens.front().text), std::vector<int>(pde.inputs.size())};
  std::iota(unknown.inputs.begin(), unknown.inputs.end(), 0);
  if (tokens.size() == 2) return unknown;
  unknown.inputs.clear();
  bool is_sound = tokens.size() >= 5 && tokens.size() % 2 == 1 && tokens[1].text == "(";
  for (std::size_t i = 2; is_sound && i + 1 < tokens.size(); i += 2) {
    const std::string name(tokens[i].text);
    const std::optional<int> input = input_named(pde, name);
    if (!input) field.fail(unknown_name("input", name, input_names(pde)));
    is_sound = tokens[i + 1].text == (i + 3 == tokens.size() ? ")" : ",") &&
               std::ranges::count(unknown.inputs, *input) == 0;
    unknown.inputs.push_back(*input);
  }
  if (!is_sound)
    field.expected(R"x(one name, such as "u", or a name with its inputs, such as "a(x, y)")x");
  std::ranges::sort(unknown.inputs);
  return unknown;
}

void read_interval(const JsonField& field, ValueReader& values, Input& input) {
  const std::vector<JsonField> ends =
      field.is_list() ? field.items(1000) : std::vector<JsonField>();
  if (ends.size() != 2) field.expected("the two ends of an interval, as in [0, 1]");
  input.min = values.number(ends[0]);
  input.max = values.number(ends[1]);
  if (!(input.max - input.min > 1e-9 * std::abs(input.max)) || std::isinf(input.max - input.min)) {
    field.fail(fmt::format("the interval from {} to {} must end clearly above its start", input.min,
                           input.max));
  }
}

void read_parameter(const JsonField& field, ValueReader& values, Parameter& parameter) {
  if (!field.is_object()) {
    parameter.start = values.number(field);
    return;
  }
  field.allow_keys({"start", "positive"});
  parameter.is_positive = field.find("positive") && field.at("positive").boolean();
  parameter.start =
      values.number(field.at("start"), parameter.is_positive ? kPositive : NumberRange{});
}

}  // namespace

Vocabulary read_names(const JsonField& root, int space, ColumnReader& tables, Pde& pde) {
  Vocabulary vocabulary{.dimension = space,
                        .has_time = root.find("time").has_value(),
                        .normal = normal_symbols(space)};
  std::vector<std::pair<std::string, JsonField>> declared;
  const auto declare = [&](const std::string& name, const JsonField& field) {
    if (const std::string cause = vocabulary.objection_to(name); !cause.empty()) field.fail(cause);
    if (FormulaReader::is_function(name) || folded(name) == "file" || folded(name) == "noise") {
      field.fail(name + " has a meaning of its own; choose another name");
    }
    declared.emplace_back(name, field);
  };
  const auto add_input = [&](const std::string& name) {
    vocabulary.names[name] = coordinate(static_cast<int>(pde.inputs.size()));
    pde.inputs.push_back({name});
  };
  pde.space = space;
  pde.has_time = vocabulary.has_time;
  for (int axis = 0; axis < space; ++axis) pde.inputs.push_back({axis_name(axis)});
  if (pde.has_time) add_input("t");
  for (const auto& [name, field] : members_at(root, "ranges", kMaxRanges)) {
    declare(name, field);
    add_input(name);
    ++vocabulary.ranges;
  }
  if (std::ssize(pde.inputs) > kMaxDimension) {
    root.fail(fmt::format("space, time and the ranges pass the limit of {} inputs", kMaxDimension));
  }
  const auto add_field = [&](const Unknown& unknown, const JsonField& field) {
    declare(unknown.name, field);
    vocabulary.names[unknown.name] = symbol(unknown.name, unknown.inputs);
    pde.fields.push_back(unknown);
  };
  if (const std::optional<JsonField> list = root.find("fields")) {
    for (const JsonField& field : list->one_or_items(kMaxFields))
      add_field(read_field(field, pde), field);
  } else {
    Unknown u{"u", std::vector<int>(pde.inputs.size())};
    std::iota(u.inputs.begin(), u.inputs.end(), 0);
    add_field(u, root);
  }
  for (const auto& [name, field] : members_at(root, "parameters", kMaxParameters)) {
    declare(name, field);
    vocabulary.names[name] = symbol(name);
    pde.parameters.push_back({name});
  }
  for (const auto& [name, field] : members_at(root, "tables", kMaxTables)) {
    declare(name, field);
    vocabulary.tables[name] = read_table(name, field, pde, tables);
  }
  for (const auto& [name, field] : declared) {
    if (vocabulary.is_derivative(name))
      field.fail(name + " is the name of a derivative; choose another");
  }
  return vocabulary;
}

void read_declared_numbers(const JsonField& root, ValueReader& values, Pde& pde) {
  auto input = pde.inputs.begin() + pde.space;
  if (pde.has_time) read_interval(root.at("time"), values, *input++);
  for (const auto& [name, field] : members_at(root, "ranges", kMaxRanges))
    read_interval(field, values, *input++);
  auto parameter = pde.parameters.begin();
  for (const auto& [name, field] : members_at(root, "parameters", kMaxParameters)) {
    read_parameter(field, values, *parameter++);
  }
}

void read_periodic_axes(const JsonField& domain, Pde& pde) {
  const std::optional<JsonField> list = domain.find("periodic");
  if (!list) return;
  for (const JsonField& item : list->is_list() ? list->items(kMaxDimension) : std::vector{*list}) {
    if (!item.is_text()) item.expected(R"(the name of an axis, such as "x")");
    const int axis = input_named(pde, item.text()).value_or(pde.space);
    if (axis >= pde.space) {
      std::vector<std::string> names = input_names(pde);
      names.resize(pde.space);
      item.fail(unknown_name("axis", item.text(), names));
    }
    pde.inputs[axis].is_periodic = true;
  }
}

}  // namespace biritz
