#include "solvers/fundamental/loads/loads.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/linalg/qr.h"
#include "solvers/formula/summands.h"
#include "solvers/fundamental/loads/line_fit.h"
#include "solvers/fundamental/loads/regions.h"
#include "solvers/geometry/regions/rim.h"

namespace biritz::fundamental {
namespace {

/// How far pieces of a formula reach past the domain's bounds, so that no rim runs along an edge.
constexpr double kOverhang = 0.25;
/// The share of a patch's load that its polynomial should miss at most, and may miss at most.
constexpr double kWantedMisfit = 1e-10;
constexpr double kAllowedMisfit = 1e-7;

struct FittedPatch {
  PlanePolynomial load;
  double misfit = 0;  ///< Both are integrals of absolute values.
  double total = 0;
};

/// Points on the rim join those inside, which a thin region has too few of.
void add_rim_samples(const std::vector<Curve>& rim, std::span<const Cell> cells,
                     CellSamples& samples) {
  for (const Curve& curve : rim) {
    for (const Cell& cell : cells) {
      const Vec2 at = curve.nearest_point(in_plane(cell.centre()));
      if (norm(at - in_plane(cell.centre())) > cell.half_diagonal()) continue;
      samples.points.push_back(position_of(at));
      samples.weights.push_back(cell.volume(2) / 16);
    }
  }
}

FittedPatch fit_polynomial(PlanePolynomial load, const CellSamples& samples,
                           std::span<const double> values) {
  const int count = static_cast<int>(values.size());
  const int degree = load.degree();
  Matrix system(count, (degree + 1) * (degree + 2) / 2 + 1);
  for (int row = 0; row < count; ++row) {
    const Vec2 local = 1 / load.radius * (in_plane(samples.points[row]) - load.centre);
    int column = 0;
    double first = 1;
    for (int j = 0; j <= degree; ++j, first *= local.y) {
      double monomial = first;
      for (int i = 0; i + j <= degree; ++i, monomial *= local.x) system(row, column++) = monomial;
    }
    system(row, column) = values[row];
  }
  const Matrix solution = fit_columns(system, 1, nullptr, std::sqrt(count));
  // Far from a small patch the powers are huge, and cancel only to within rounding.
  double rounding = 0;
  for (int j = 0, column = 0; j <= degree; ++j) {
    for (int i = 0; i + j <= degree; ++i) {
      load.coefficients(i, j) = solution(column++, 0);
      rounding += 1e-16 * std::abs(load.coefficients(i, j)) * std::pow(load.radius, -i - j);
    }
  }
  FittedPatch fitted{std::move(load)};
  for (int row = 0; row < count; ++row) {
    const double error = fitted.load.at(in_plane(samples.points[row])).value - values[row];
    fitted.misfit += samples.weights[row] * (std::abs(error) + rounding);
    fitted.total += samples.weights[row] * std::abs(values[row]);
  }
  return fitted;
}

/// Nothing if the piece lies outside the domain's bounds.
std::optional<FittedPatch> fit_piece(const Piece& piece, const NormalizedProblem& scaled) {
  const auto [low, high] = bounds_of(piece.rim);
  const Vec2 reach = in_plane(scaled.half_sides);
  const Cell box{{std::max(low.x, -reach.x), std::max(low.y, -reach.y)},
                 {std::min(high.x, reach.x), std::min(high.y, reach.y)}};
  if (box.high[0] <= box.low[0] || box.high[1] <= box.low[1]) return std::nullopt;
  PlanePolynomial load{in_plane(box.centre()), box.half_diagonal(), Matrix(1, 1)};
  if (const std::optional<double> constant = piece.formula.constant()) {
    load.coefficients(0, 0) = *constant;
    return FittedPatch{load};
  }
  const std::vector<Cell> cells = scan({piece.formula}, 2, box);
  CellSamples samples =
      sample_cells(cells, 2, [&](const Position& at) { return encloses(piece.rim, in_plane(at)); });
  add_rim_samples(piece.rim, cells, samples);
  const std::vector<double> values = drop_non_finite(piece.formula, samples);
  if (values.empty()) return std::nullopt;

  FittedPatch best = fit_polynomial(load, samples, values);
  for (const int degree : {1, 2, 3, 5, 7, 9, 12, Patch::kHighestDegree}) {
    if (best.misfit <= kWantedMisfit * best.total || degree * degree > std::ssize(values)) break;
    load.coefficients = Matrix(degree + 1, degree + 1);
    FittedPatch fitted = fit_polynomial(load, samples, values);
    if (fitted.misfit < best.misfit) best = std::move(fitted);
  }
  for (const Cell& cell : cells) {
    if (!cell.resolved && encloses(piece.rim, in_plane(cell.centre()))) {
      best.misfit += cell.spread * cell.volume(2);
    }
  }
  return best;
}

/// The force that rounding in a rim's place, and the gaps in it, may add or take away.
double rounding_of(const std::vector<Curve>& rim, const PlanePolynomial& load) {
  double length = 0;
  double largest = 0;
  Vec2 gap;
  for (const Curve& curve : rim) {
    length += curve.length();
    largest = std::max(largest, std::abs(load.at(curve.nearest_point(load.centre)).value));
    if (!curve.is_closed()) gap = gap + (curve.end() - curve.start());
  }
  return largest * (2e-14 * length + norm(gap));
}

/// Unless `insist` is set, it adds nothing and returns false where polynomials do not fit.
bool add_patches(const std::vector<Piece>& pieces, const NormalizedProblem& scaled, bool insist,
                 Loads& loads) {
  std::vector<std::shared_ptr<const Patch>> patches;
  double misfit = 0;
  double total = 0;
  double rounding = 0;
  for (const Piece& piece : pieces) {
    std::optional<FittedPatch> fitted = fit_piece(piece, scaled);
    if (!fitted) continue;
    misfit += fitted->misfit;
    total += fitted->total;
    rounding += rounding_of(piece.rim, fitted->load);
    patches.push_back(std::make_shared<Patch>(scaled.equation, piece.rim, std::move(fitted->load)));
  }
  if (!insist && !(misfit <= kAllowedMisfit * total)) return false;
  loads.patches.insert(loads.patches.end(), patches.begin(), patches.end());
  loads.patch_misfit += misfit + rounding;
  return true;
}

/// Moves the summands that it can into patches, and returns the others.
Expr take_patches(const Expr& formula, const NormalizedProblem& scaled, Loads& loads) {
  const Vec2 reach = in_plane(scaled.half_sides) + Vec2{kOverhang, kOverhang};
  ExprVector rest;
  for (const Expr& summand : summands(formula)) {
    const std::optional<std::vector<Piece>> pieces =
        has_switch(summand) ? split_at_switches(summand, reach) : std::nullopt;
    // A switch that does not act within the bounds leaves one smooth piece over all of them.
    const auto is_side = [&](const Curve& curve) {
      return std::abs(curve.start().x) == reach.x && std::abs(curve.start().y) == reach.y;
    };
    const bool is_whole = pieces && pieces->size() == 1 && pieces->front().rim.size() == 4 &&
                          std::ranges::all_of(pieces->front().rim, is_side);
    if (is_whole) {
      rest.push_back(pieces->front().formula);
    } else if (!pieces || !add_patches(*pieces, scaled, false, loads)) {
      rest.push_back(summand);
    }
  }
  return sum(rest);
}

}  // namespace

std::vector<Cell> scan_domain(const Expr& formula, const NormalizedProblem& scaled) {
  Cell box;
  for (int axis = 0; axis < scaled.dimension(); ++axis) {
    box.low[axis] = -scaled.half_sides[axis];
    box.high[axis] = scaled.half_sides[axis];
  }
  return scan({formula}, scaled.dimension(), box, [&](const Cell& cell) {
    return scaled.contains(cell.centre(), cell.half_diagonal());
  });
}

std::vector<std::shared_ptr<const Patch>> patches_of(const NormalizedProblem& scaled,
                                                     const Loads& loads) {
  std::vector<std::shared_ptr<const Patch>> patches = loads.patches;
  for (const SupportLayout::Column& column : scaled.layout.columns)
    patches.push_back(column.under_unit_force);
  return patches;
}

Loads sort_loads(const NormalizedProblem& scaled) {
  const Equation& equation = scaled.problem.equation;
  Loads loads{.rest = scaled.scaled_load(equation.source)};
  if (scaled.dimension() == 2 && has_switch(loads.rest)) {
    loads.rest = take_patches(loads.rest, scaled, loads);
  }
  for (const PatchLoad& patch : equation.plate.patch_loads) {
    if (patch.load.is_zero()) continue;
    add_patches({{scaled.frame.rim_of(patch.region), scaled.scaled_load(patch.load)}}, scaled, true,
                loads);
  }
  for (const auto& [line, load] : scaled.layout.loads) {
    const LineFit fit = fit_line_load(scaled, line, load);
    loads.lines.push_back(fit.forces);
    loads.patch_misfit += fit.misfit;
  }
  loads.cells = scan_domain(loads.rest, scaled);
  return loads;
}

}  // namespace biritz::fundamental
