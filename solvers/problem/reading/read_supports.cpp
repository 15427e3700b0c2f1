#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxSupports = 1000;
constexpr std::size_t kMaxCuts = 100;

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

void read_cut(const JsonField& field, const Domain& domain, ValueReader& values,
              std::vector<Cut>& cuts) {
  if (domain.dimension() == 1) field.fail("a beam's section is a point, so give it in probes");
  field.allow_keys({"name", "from", "to"});
  const std::optional<JsonField> name = field.find("name");
  Cut cut{name ? name->text() : fmt::format("cut{}", cuts.size() + 1),
          read_line(field, domain, values)};
  require_name(cut.name, name.value_or(field));
  if (std::ranges::count(cuts, cut.name, &Cut::name) > 0)
    name.value_or(field).fail(fmt::format("the name {} is taken", in_quotes(cut.name)));
  cuts.push_back(std::move(cut));
}

}  // namespace

void require_name(const std::string& name, const JsonField& field) {
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  if (name.empty() || std::ranges::any_of(name, is_control))
    field.fail("a name is one line of text");
}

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

void read_supports(const JsonField& equation, ValueReader& values, Problem& problem) {
  const Domain& domain = problem.domain;
  Plate& plate = problem.equation.plate;
  for (const JsonField& field : equation.items_at("supports", kMaxSupports)) {
    PlateSupport support = read_support(field, domain, values);
    const std::optional<JsonField> name = field.find("name");
    support.name = name ? name->text() : fmt::format("support{}", plate.supports.size() + 1);
    require_name(support.name, name.value_or(field));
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
  for (const JsonField& field : equation.items_at("cuts", kMaxCuts))
    read_cut(field, domain, values, plate.cuts);
}

}  // namespace biritz
