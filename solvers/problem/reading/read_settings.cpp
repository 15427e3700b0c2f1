#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/methods.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::int64_t kMaxSteps = 1'000'000'000;
constexpr std::int64_t kMaxPoints = 100'000'000;
constexpr std::int64_t kMaxWidth = 16384;
constexpr std::size_t kMaxLayers = 64;

template <class T>
PerMethod<T> read_per_method(const std::optional<JsonField>& field,
                             const std::function<T(const JsonField&)>& read) {
  PerMethod<T> setting;
  if (!field) return setting;
  std::vector<std::string> names;
  for (const Method& method : methods()) {
    if (std::ranges::count(method.settings, "widths") > std::ranges::count(names, method.name))
      names.push_back(method.name);
  }
  if (field->is_object()) field->allow_keys(names);
  for (const std::string& name : names) {
    const std::optional<JsonField> own = field->is_object() ? field->find(name) : field;
    if (own) setting.values.emplace(name, read(*own));
  }
  return setting;
}

std::vector<int> read_widths(const JsonField& list, ValueReader& values) {
  std::vector<int> widths;
  for (const JsonField& item : list.items(kMaxLayers)) {
    widths.push_back(static_cast<int>(values.whole_number(item, 1, kMaxWidth)));
  }
  if (widths.empty()) list.fail("a network needs at least one layer");
  return widths;
}

void read_method(const JsonField& solver, SolverSettings& settings) {
  std::vector<std::string> names = names_of_methods();
  names.insert(names.begin(), kAutomaticMethod);
  if (const auto field = solver.find("method"))
    settings.method = names[field->choice("method", names)];
  const std::optional<JsonField> field = solver.find("optimizer");
  if (!field) return;
  names = names_of_methods(&Method::optimizer);
  settings.optimizer = names[field->choice("optimizer", names)];
  if (!methods_named_by(settings).empty()) return;
  names.clear();
  for (const Method* method : methods_named_by({.optimizer = settings.optimizer}))
    names.push_back(method->name);
  field->fail(fmt::format("{} goes with {}, and the method is {}. Leave out one of the two keys",
                          settings.optimizer, in_words(names), settings.method));
}

void read_counts(const JsonField& solver, ValueReader& values, SolverSettings& settings) {
  const auto count = [&](std::string_view key, std::int64_t limit) {
    const std::optional<JsonField> field = solver.find(key);
    return field ? std::optional(values.whole_number(*field, 1, limit)) : std::nullopt;
  };
  settings.steps = count("steps", kMaxSteps);
  settings.interior_points = count("interior_points", kMaxPoints);
  settings.boundary_points = count("boundary_points", kMaxPoints);
  settings.test_every = count("test_every", kMaxSteps);
  settings.test_points = count("test_points", kMaxPoints);
  settings.test_grid = count("test_grid", kMaxPoints);
  if (settings.test_points && settings.test_grid) {
    solver.fail(R"(give "test_points" or "test_grid", but not both)");
  }
  if (settings.test_grid && std::pow(*settings.test_grid + 1, values.dimension()) > kMaxPoints) {
    solver.at("test_grid")
        .fail(fmt::format("in {}-D this grid passes the limit of {} points", values.dimension(),
                          kMaxPoints));
  }
}

}  // namespace

SolverSettings read_settings(const JsonField& field, ValueReader& values) {
  SolverSettings settings;
  std::vector<std::string> keys{"method", "tolerance", "max_seconds", "seed"};
  for (const Method& method : methods()) {
    for (const std::string& key : method.settings) {
      if (std::ranges::count(keys, key) > 0) continue;
      keys.push_back(key);
      if (field.find(key)) settings.keys_for_methods.push_back(key);
    }
  }
  field.allow_keys(keys);
  read_method(field, settings);
  if (const auto precision = field.find("precision")) {
    settings.precision =
        static_cast<Precision>(precision->choice("precision", {"auto", "mixed", "fp32", "fp64"}));
  }
  if (const auto seed = field.find("seed")) {
    const std::optional<std::uint64_t> digits = seed->as_unsigned();
    settings.seed = digits ? *digits : values.whole_number(*seed, 0, std::int64_t{1} << 53);
  }
  if (const auto normalize = field.find("normalize")) settings.normalize = normalize->boolean();
  settings.tolerance = values.number_at(field, "tolerance", kPositive);
  settings.max_seconds = values.number_at(field, "max_seconds", kPositive);

  settings.widths = read_per_method<std::vector<int>>(
      field.find("widths"), [&](const JsonField& list) { return read_widths(list, values); });
  settings.fourier_scale =
      read_per_method<double>(field.find("fourier_scale"),
                              [&](const JsonField& one) { return values.number(one, kPositive); });
  settings.frequencies = values.numbers_at(field, "frequencies", kPositive);
  if (settings.frequencies && settings.frequencies->empty()) {
    field.at("frequencies").fail("the list needs at least one frequency");
  }
  read_counts(field, values, settings);
  for (const Method& method : methods()) {
    if (method.read_settings)
      settings.of_methods.push_back(method.read_settings(field, values, settings));
  }
  return settings;
}

}  // namespace biritz
