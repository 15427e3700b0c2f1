#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/domain.h"
#include "solvers/problem/plates/law.h"

namespace biritz {

struct PointLoad {
  Point at;  ///< Within `Domain::boundary_tolerance` of the domain.
  double force = 0;
};

/// A load that acts where `region` overlaps the plate.
struct PatchLoad {
  Domain region;
  Expr load;
};

/// A load per length, which acts where the line lies on the plate.
struct LineLoad {
  Segment line;
  Expr load;
};

/// A pin, a wall, or a column whose even reaction holds the mean deflection of its region.
struct PlateSupport {
  std::string name;
  std::variant<Point, Segment, Domain> place;
  /// The reaction per deflection, and for a wall also per length. A rigid support has none.
  std::optional<double> stiffness;
  double settlement = 0;
};

/// A named set of loads, or a combination of such sets.
struct LoadCase {
  std::string name;
  Expr source;
  std::vector<PointLoad> point_loads;
  std::vector<PatchLoad> patch_loads;
  std::vector<LineLoad> line_loads;
  /// A combination's cases, by index. The loads above are then their factored sum.
  std::vector<std::pair<int, double>> factors;
  std::string key;  ///< Where the file has it.

  [[nodiscard]] bool is_combination() const { return !factors.empty(); }
};

/// A straight section through a plate, along which its forces are summed.
struct Cut {
  std::string name;
  Segment line;
};

struct Plate {
  /// Unless it is a uniform, isotropic Kirchhoff plate. Only the networks then solve it, and the
  /// numbers below are the means of the law's formulas.
  std::optional<PlateLaw> law;
  double rigidity = 1;  ///< D
  std::optional<double> thickness;
  /// The moment over the stress that it causes: h²/6 in a plate. A beam has it only with a section.
  std::optional<double> section_modulus;
  bool is_strip = false;  ///< Whether a 1-D problem is a unit width of a plate, and no beam.
  double poisson_ratio = 0.3;
  double foundation = 0;       ///< k
  std::optional<double> mass;  ///< Per area, or per length of a beam.
  std::vector<PointLoad> point_loads;
  std::vector<PatchLoad> patch_loads;
  std::vector<LineLoad> line_loads;
  /// The cases and then the combinations. With any, the plate has no loads of its own.
  std::vector<LoadCase> cases;
  std::string case_name;               ///< Of the one whose loads it has in their place, if any.
  std::vector<LoadCase> case_choices;  ///< The file's, if its "case" picks one of them.
  std::string loads_key = "equation";  ///< Where the file has its loads.
  std::vector<PlateSupport> supports;
  std::vector<Cut> cuts;
  /// Where a quantity is unbounded, its extremes are sought this far from those points.
  std::optional<double> design_distance;

  [[nodiscard]] Theory theory() const { return law ? law->theory : Theory::kirchhoff; }
  [[nodiscard]] bool stretches() const { return theory() == Theory::von_karman; }
  [[nodiscard]] Expr foundation_formula() const { return law ? law->foundation : foundation; }
};

inline constexpr int kMaxOrder = 6;

/// The structure of a built-in equation: (−Δ)^order u = f, or a plate's DΔ²u + ku = q.
struct Equation {
  int order = 2;
  bool is_plate = false;
  Expr source;  ///< f, or q without the point, patch and line loads.
  Plate plate;  ///< For other equations it is as constructed, but for Poisson's point sources.

  /// As a problem file spells it.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] Expr left_side(const Expr& u) const;
  /// Puts these loads in the place of its own, and of its cases.
  void set_loads(LoadCase loads);
};

/// Throws InputError, with the names that there are, unless one of the cases has this one.
int case_named(const std::vector<LoadCase>& cases, const std::string& name);

/// The one field of a built-in equation.
Expr symbol_of_u(int dimension);

}  // namespace biritz
