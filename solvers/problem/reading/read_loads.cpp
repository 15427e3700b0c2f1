#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxPointLoads = 1000;
constexpr std::size_t kMaxPatchLoads = 100;
constexpr std::size_t kMaxLineLoads = 100;
constexpr std::size_t kMaxCases = 100;
constexpr std::size_t kMaxCombinations = 200;

const std::vector<std::string> kLoadKeys = {"load", "point_loads", "patch_loads", "line_loads"};

/// Whether some of the first lies in the second.
bool reaches_into(const Domain& first, const Domain& second) {
  const auto width = static_cast<std::size_t>(first.dimension());
  const std::vector<double> points = test_points(interior_sampler(first), 4096);
  for (std::size_t i = 0; i < points.size(); i += width) {
    if (second.contains(std::span(points).subspan(i, width))) return true;
  }
  return false;
}

PatchLoad read_patch_load(const JsonField& field, const Domain& plate, ValueReader& values) {
  field.allow_keys({"region", "load"});
  const JsonField region = field.at("region");
  const JsonField load = field.at("load");
  PatchLoad patch{read_domain(region, values), values.expression(load)};
  if (!reaches_into(patch.region, plate) && !reaches_into(plate, patch.region)) {
    region.fail("this region lies outside the plate, so its load would act on nothing");
  }
  require_finite_inside(patch.load, patch.region, load, in_quotes(load.formula()), &plate);
  return patch;
}

LineLoad read_line_load(const JsonField& field, const Domain& domain, ValueReader& values) {
  if (domain.dimension() == 1) field.fail("a beam takes a load on a length in patch_loads");
  field.allow_keys({"from", "to", "load"});
  const JsonField load = field.at("load");
  const LineLoad read{read_line(field, domain, values), values.expression(load)};
  constexpr int kSteps = 1024;
  std::vector<double> points;
  for (int step = 0; step <= kSteps; ++step) {
    const Vec2 at = Curve{read.line}.point(1.0 * step / kSteps);
    if (domain.contains(Point{at.x, at.y}, domain.boundary_tolerance()))
      points.insert(points.end(), {at.x, at.y});
  }
  const std::vector<double> found = Evaluator({read.load}, 2)(points, 1);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isfinite(found[i])) continue;
    load.fail(fmt::format("{} is not finite at {}", in_quotes(load.formula()),
                          point_in_words(std::span(points).subspan(2 * i, 2))));
  }
  return read;
}

LoadCase read_load_set(const JsonField& field, const Domain& domain, ValueReader& values) {
  LoadCase loads{.key = field.path()};
  if (const auto load = field.find("load")) loads.source = read_function(*load, domain, values);
  loads.point_loads = read_point_loads(field, domain, values);
  for (const JsonField& load : field.items_at("patch_loads", kMaxPatchLoads))
    loads.patch_loads.push_back(read_patch_load(load, domain, values));
  for (const JsonField& load : field.items_at("line_loads", kMaxLineLoads))
    loads.line_loads.push_back(read_line_load(load, domain, values));
  return loads;
}

void add_factored(const LoadCase& part, double factor, LoadCase& sum) {
  sum.source = sum.source + factor * part.source;
  for (const auto& [at, force] : part.point_loads) {
    // Forces that cancel must leave no singular point.
    auto same = std::ranges::find(sum.point_loads, at, &PointLoad::at);
    if (same == sum.point_loads.end()) same = sum.point_loads.insert(same, {at});
    same->force += factor * force;
  }
  for (const auto& [region, load] : part.patch_loads)
    sum.patch_loads.push_back({region, factor * load});
  for (const auto& [line, load] : part.line_loads) sum.line_loads.push_back({line, factor * load});
}

LoadCase read_combination(const JsonField& field, const std::vector<LoadCase>& cases,
                          ValueReader& values) {
  LoadCase sum{.key = field.path()};
  for (const auto& member : field.members(kMaxCases)) {
    const int index = member.second.blame([&] { return case_named(cases, member.first); });
    const double factor = values.number(member.second);
    sum.factors.emplace_back(index, factor);
    if (factor != 0) add_factored(cases[index], factor, sum);
  }
  if (sum.factors.empty()) field.fail(R"(give cases with their factors, such as {"dead": 1.35})");
  return sum;
}

std::vector<LoadCase> read_cases(const JsonField& equation, const Domain& domain,
                                 ValueReader& values) {
  std::vector<LoadCase> cases;
  for (const auto& [name, field] : equation.at("cases").members(kMaxCases)) {
    require_name(name, field);
    field.allow_keys(kLoadKeys);
    cases.emplace_back(read_load_set(field, domain, values)).name = name;
  }
  if (cases.empty()) equation.at("cases").fail(R"(give a case, such as {"dead": {"load": 1}})");
  const std::optional<JsonField> combinations = equation.find("combinations");
  if (!combinations) return cases;
  std::vector<LoadCase> all = cases;
  for (const auto& [name, field] : combinations->members(kMaxCombinations)) {
    require_name(name, field);
    if (std::ranges::count(cases, name, &LoadCase::name) > 0) field.fail("a case has this name");
    all.emplace_back(read_combination(field, cases, values)).name = name;
  }
  return all;
}

}  // namespace

std::vector<PointLoad> read_point_loads(const JsonField& section, const Domain& domain,
                                        ValueReader& values) {
  std::vector<PointLoad> loads;
  for (const JsonField& load : section.items_at("point_loads", kMaxPointLoads)) {
    if (domain.dimension() > 3) load.fail("a point source is possible only in up to 3 dimensions");
    load.allow_keys({"at", "force"});
    loads.push_back({values.point_in(domain, load.at("at")), values.number(load.at("force"))});
  }
  return loads;
}

void read_loads(const JsonField& equation, ValueReader& values, Problem& problem) {
  const LoadCase own = read_load_set(equation, problem.domain, values);
  problem.equation.set_loads(own);
  if (!equation.find("cases")) {
    for (const char* key : {"combinations", "case"}) {
      if (const auto field = equation.find(key)) field->fail(R"(this needs "cases")");
    }
    return;
  }
  const std::array is_given{!own.source.is_zero(), !own.point_loads.empty(),
                            !own.patch_loads.empty(), !own.line_loads.empty()};
  for (std::size_t i = 0; i < is_given.size(); ++i) {
    if (!is_given[i]) continue;
    equation.at(kLoadKeys[i])
        .fail(R"(beside "cases" this would have no factor in a combination. Move it into a case)");
  }
  std::vector<LoadCase>& cases = problem.equation.plate.cases;
  cases = read_cases(equation, problem.domain, values);
  if (const auto chosen = equation.find("case")) {
    const std::string name = chosen->formula();
    problem.equation.plate.case_choices = cases;
    problem.equation.set_loads(cases[chosen->blame([&] { return case_named(cases, name); })]);
  }
}

}  // namespace biritz
