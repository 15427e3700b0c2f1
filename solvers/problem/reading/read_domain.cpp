#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/geometry/checks.h"
#include "solvers/geometry/sampler.h"
#include "solvers/geometry/sketch/sketch.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxNameLength = 60;

enum class ShapeType : unsigned char { box, ball, ellipse, polygon };

/// Also checks the keys. A domain's `extra_key` is "holes", and a hole's is "name".
ShapeType read_shape_type(const JsonField& shape, const std::string& extra_key) {
  static const std::vector<std::vector<std::string>> kKeys = {
      {"min", "max"}, {"center", "radius"}, {"center", "radii"}, {"vertices", "smooth"}};
  const JsonField type = shape.at("type");
  const std::string name = folded(type.text());
  if (name == "circle" || name == "disc" || name == "disk" || name == "sphere") {
    type.fail(fmt::format("unknown shape {}; write \"ball\", in any dimension", in_quotes(name)));
  }
  if (name == "rectangle" || name == "square" || name == "cube" || name == "interval") {
    type.fail(fmt::format("unknown shape {}; write \"box\", in any dimension", in_quotes(name)));
  }
  const std::size_t index = type.choice("shape", {"box", "ball", "ellipse", "polygon"});
  std::vector<std::string> keys = kKeys[index];
  keys.insert(keys.end(), {"type", extra_key});
  if (name == "box" && folded(shape.path()) == "domain") keys.emplace_back("periodic");
  shape.allow_keys(keys);
  return static_cast<ShapeType>(index);
}

Vec2 read_vec2(const JsonField& field, ValueReader& values) {
  const Point point = values.point(field);
  if (point.size() != 2) field.fail("ellipses and polygons are for 2-D domains only");
  return {point[0], point[1]};
}

std::vector<Vertex> read_vertices(const JsonField& list, ValueReader& values) {
  std::vector<Vertex> vertices;
  for (const JsonField& item : list.items(kMaxVertices + 1)) {
    if (!item.is_object()) {
      vertices.push_back({read_vec2(item, values)});
    } else if (const std::optional<JsonField> through = item.find("through")) {
      item.allow_keys({"through"});
      if (vertices.empty() || vertices.back().through) {
        item.fail("an arc must come right after the vertex at which it starts");
      }
      vertices.back().through = read_vec2(*through, values);
    } else {
      item.allow_keys({"at", "fillet", "through"});
      vertices.push_back(
          {read_vec2(item.at("at"), values), values.number_at(item, "fillet", kNotNegative)});
    }
  }
  return vertices;
}

Shape read_shape(const JsonField& shape, const std::string& extra_key, ValueReader& values) {
  switch (read_shape_type(shape, extra_key)) {
    case ShapeType::box:
      return Box{values.point(shape.at("min")), values.point(shape.at("max"))};
    case ShapeType::ball:
      return Ball{values.point(shape.at("center")), values.number(shape.at("radius"), kPositive)};
    case ShapeType::ellipse:
      return Ellipse{read_vec2(shape.at("center"), values), read_vec2(shape.at("radii"), values)};
    case ShapeType::polygon:
      break;
  }
  const std::optional<JsonField> smooth = shape.find("smooth");
  const bool is_smooth = smooth && smooth->boolean();
  const JsonField list = shape.at("vertices");
  const std::vector<Vertex> vertices = read_vertices(list, values);
  return list.blame([&] { return polygon_of(vertices, is_smooth); });
}

std::string read_hole_name(const JsonField& hole) {
  const std::optional<JsonField> name = hole.find("name");
  if (!name) return "";
  const std::string& text = name->text();
  if (folded(text).empty() || text.size() > kMaxNameLength ||
      std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
    name->expected(fmt::format("a name on one line, within the limit of {} bytes", kMaxNameLength));
  }
  return text;
}

}  // namespace

int read_dimension(const JsonField& domain) {
  const ShapeType type = read_shape_type(domain, "holes");
  if (type == ShapeType::polygon) return 2;
  const JsonField point = domain.at(type == ShapeType::box ? "min" : "center");
  const std::size_t dimension = point.is_list() ? point.items(kMaxDimension).size() : 1;
  if (dimension == 0) point.fail("a point needs at least one coordinate");
  return static_cast<int>(dimension);
}

Domain read_domain(const JsonField& field, ValueReader& values) {
  Shape outer = read_shape(field, "holes", values);
  const std::vector<JsonField> hole_fields = field.items_at("holes", kMaxHoleCoordinates / 2);
  std::vector<Hole> holes;
  holes.reserve(hole_fields.size());
  for (const JsonField& hole : hole_fields) {
    holes.push_back({read_shape(hole, "name", values), read_hole_name(hole)});
  }
  try {
    Domain domain(std::move(outer), std::move(holes));
    interior_sampler(domain);  // Refuses a domain in which no points can be drawn.
    return domain;
  } catch (const ShapeError& error) {
    (error.shape() == 0 ? field : hole_fields[error.shape() - 1]).fail(error.what());
  }
}

}  // namespace biritz
