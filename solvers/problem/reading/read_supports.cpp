#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxSupports = 1000;
constexpr std::size_t kMaxLineLoads = 100;

Segment read_line(const JsonField& field, const Domain& domain, ValueReader& values) {
  const Point from = values.point(field.at("from"));
  const Point to = values.point(field.at("to"));
  const Segment line{{from[0], from[1]}, {to[0], to[1]}};
  const double length = norm(line.end - line.start);
  if (length <= 10 * domain.boundary_tolerance())
    field.fail(R"("from" and "to" are the same point)");
  if (length > 1e3 * domain.size()) field.fail("this line is over 1000 times as long as the plate");
  return line;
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

PlateSupport read_support(const JsonField& field, const Domain& domain, ValueReader& values) {
  field.allow_keys({"at", "from", "to", "region", "name", "stiffness", "u"});
  const std::optional<JsonField> at = field.find("at");
  const std::optional<JsonField> region = field.find("region");
  const bool is_wall = field.find("from") || field.find("to");
  if (std::ranges::count(std::array{at.has_value(), region.has_value(), is_wall}, true) != 1) {
    field.fail(
        R"(give one place: "at" for a pin, "from" and "to" for a wall, or "region" for a column)");
  }
  if (is_wall && domain.dimension() == 1) field.fail(R"(a beam's support has "at" or "region")");
  PlateSupport support{.stiffness = values.number_at(field, "stiffness", kPositive),
                       .settlement = values.number_at(field, "u").value_or(0)};
  if (at) support.place = values.point_in(domain, *at);
  if (region) support.place = read_domain(*region, values);
  if (is_wall) support.place = read_line(field, domain, values);
  return support;
}

/// Whether no reaction of its own could be found for each. Walls are checked as they are cut.
bool coincide(const PlateSupport& first, const PlateSupport& second, const Domain& domain) {
  const double gap = 2 * domain.boundary_tolerance();
  const auto is_close = [&](const Point& a, const Point& b) {
    return signed_distance(Ball{a, gap}, b) <= 0;
  };
  if (first.place.index() != second.place.index()) return false;
  if (const auto* at = std::get_if<Point>(&first.place))
    return is_close(*at, std::get<Point>(second.place));
  if (!std::holds_alternative<Domain>(first.place)) return false;
  const Box& a = std::get<Domain>(first.place).bounds();
  const Box& b = std::get<Domain>(second.place).bounds();
  if (domain.dimension() == 1) return a.min[0] < b.max[0] && b.min[0] < a.max[0];
  return is_close(a.min, b.min) && is_close(a.max, b.max);
}

}  // namespace

void read_supports(const JsonField& equation, ValueReader& values, Problem& problem) {
  const Domain& domain = problem.domain;
  Plate& plate = problem.equation.plate;
  for (const JsonField& field : equation.items_at("line_loads", kMaxLineLoads)) {
    plate.line_loads.push_back(read_line_load(field, domain, values));
  }
  for (const JsonField& field : equation.items_at("supports", kMaxSupports)) {
    PlateSupport support = read_support(field, domain, values);
    const std::optional<JsonField> name = field.find("name");
    support.name = name ? name->text() : fmt::format("support{}", plate.supports.size() + 1);
    const auto is_control = [](unsigned char letter) { return letter < ' '; };
    if (support.name.empty() || std::ranges::any_of(support.name, is_control))
      name->fail("a name is one line of text");
    if (support.name == "foundation" ||
        std::ranges::count(domain.parts(), support.name, &Part::name) > 0 ||
        std::ranges::count(plate.supports, support.name, &PlateSupport::name) > 0) {
      name.value_or(field).fail(fmt::format("the name {} is taken, and each reaction needs its own",
                                            in_quotes(support.name)));
    }
    for (const PlateSupport& other : plate.supports) {
      if (coincide(support, other, domain))
        field.fail(fmt::format("{} is in this place already", in_quotes(other.name)));
    }
    plate.supports.push_back(std::move(support));
  }
}

}  // namespace biritz
