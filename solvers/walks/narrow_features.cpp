#include "solvers/walks/narrow_features.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/geometry/curve_tree.h"
#include "solvers/walks/peaks.h"

namespace biritz::walks {
namespace {

/// A residual this many times the largest that the walks have met is news.
constexpr double kUnseen = 10;
/// A peak's width is measured at distances that halve this often from the domain's size.
constexpr int kRungs = 26;
constexpr double kFootOfPeak = 0.1;  ///< As a fraction of its top.

/// The extent of a peak in a residual, as if it were a product of one bell along each axis.
struct Extents {
  long double measure = 1;  ///< The residual's integral, over its height.
  double sharpness = 0;     ///< −Δ of the bells at the top, over their height.
};

/// `residuals_at` gives the residuals at row-major points. `skipped_axis` may be −1. Nothing past
/// the limits counts, or a peak in a corner would be too large by a factor for each axis.
template <class Residuals>
Extents measure_peak(const Point& peak, double top, const Box& limits, std::ptrdiff_t skipped_axis,
                     const Residuals& residuals_at) {
  Extents extents;
  for (std::ptrdiff_t axis = 0; axis < std::ssize(peak); ++axis) {
    if (axis == skipped_axis) continue;
    const double size = limits.max[axis] - limits.min[axis];
    double width = std::ldexp(size, -kRungs);
    for (const double side : {-1, 1}) {
      const double room = side * ((side < 0 ? limits.min : limits.max)[axis] - peak[axis]);
      const auto distance = [&](int rung) { return std::ldexp(size, rung + 1 - kRungs); };
      std::vector<double> points;
      for (int rung = 0; rung < kRungs; ++rung) {
        points.insert(points.end(), peak.begin(), peak.end());
        points[rung * peak.size() + axis] += side * distance(rung);
      }
      const std::vector<double> residuals = residuals_at(points);
      for (int rung = 0; rung < kRungs && residuals[rung] / top > kFootOfPeak; ++rung) {
        // A rung stands for the distances within a factor of √2 of its own.
        const double from = distance(rung) / std::numbers::sqrt2;
        width += std::min(residuals[rung] / top, 1.0) * std::clamp(room - from, 0.0, from);
      }
    }
    extents.measure *= width;
    extents.sharpness += 2 * std::numbers::pi / (width * width);
  }
  return extents;
}

class NarrowFeatures {
 public:
  NarrowFeatures(const Problem& problem, const Walker& walker, const ChainResiduals& residuals)
      : problem_(problem),
        domain_(problem.domain),
        walker_(walker),
        residuals_(residuals),
        volume_(volume_of(domain_.outer())) {}

  /// A peak lifts the whole error as a point load does, which walks that have met it measure
  /// themselves. It also lifts the error about itself, where they may never start.
  double in_source(double seen) {
    const int link = residuals_.order() - 1;
    const auto residuals_at = [&](std::span<const double> points) {
      std::vector<double> values = residuals_.inside(link, points);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!domain_.contains(points.subspan(i * domain_.dimension(), domain_.dimension())))
          values[i] = 0;
      }
      return values;
    };
    const auto reaches = [&](const Point& centre, double radius) {
      return walker_.walls().clearance(centre).distance >= -radius;
    };
    Point highest;
    double top = 0;
    for (const Point& peak : search_.find(problem_.equation.source, domain_.bounds(), reaches)) {
      const double residual = residuals_at(peak).front();
      if (std::abs(residual) <= std::abs(top)) continue;
      highest = peak;
      top = residual;
    }
    if (std::abs(top) * kUnseen <= seen) return 0;
    const Extents extents = measure_peak(highest, top, domain_.bounds(), -1, residuals_at);
    const double share = share_of_volume(extents.measure);
    const double overall = std::abs(top) > kUnseen * seen ? share / walker_.eigenvalue() : 0;
    const double nearby = link == 0 ? std::sqrt(share) / extents.sharpness : 0;
    return residuals_.reach_of(link, walker_.eigenvalue()) * std::abs(top) * (overall + nearby);
  }

  double on_part(int part, int link, double seen) {
    const auto residuals_at = [&](std::span<const double> points) {
      return residuals_.on_boundary(link, feet_near(points, part));
    };
    // The misfit of a flux works on u over a length.
    const double lever =
        walker_.walls().absorbs(part) ? 1 : domain_.boundary_to_volume() / walker_.eigenvalue();
    double largest = 0;
    for (const Point& peak : peaks_on(part, link)) {
      const Trail foot = feet_near(peak, part);
      const double top = residuals_.on_boundary(link, foot).front();
      if (std::abs(top) <= kUnseen * seen) continue;
      const auto across =
          std::ranges::max_element(foot.normals, {}, [](double n) { return std::abs(n); });
      const Extents extents = measure_peak(foot.feet.points, top, bounds_of_part(part),
                                           across - foot.normals.begin(), residuals_at);
      const double share = share_of_volume(extents.measure / domain_.boundary_to_volume());
      const bool shows_nearby = link == 0 && walker_.walls().absorbs(part);
      const double nearby =
          shows_nearby ? std::sqrt(share_of_volume(extents.measure / std::sqrt(extents.sharpness)))
                       : 0;
      largest = std::max(largest, std::abs(top) * (lever * share + nearby));
    }
    return residuals_.reach_of(link, walker_.eigenvalue()) * largest;
  }

 private:
  [[nodiscard]] double share_of_volume(long double measure) const {
    return static_cast<double>(std::min(measure / volume_, 1.0L));
  }

  [[nodiscard]] Box bounds_of_part(int part) const {
    if (domain_.dimension() == 2) {
      const auto [low, high] = extent_of(domain_.curve(part));
      return {{low.x, low.y}, {high.x, high.y}};
    }
    const Shape& shape = domain_.shape(domain_.parts()[part].shape);
    Box box = bounds_of(shape);
    if (std::holds_alternative<Box>(shape)) {
      const int face = domain_.parts()[part].face;
      box.min[face / 2] = box.max[face / 2] = (face % 2 == 0 ? box.min : box.max)[face / 2];
    }
    return box;
  }

  std::vector<Point> peaks_on(int part, int link) {
    const BoundaryCondition& condition = problem_.condition_on(part);
    // Any normal will do to tell where a derived slope peaks.
    const ExprVector normal(domain_.dimension(), 1.0);
    const Expr data = condition.laplacian_power(link) +
                      (link == 0 ? condition.slope(normal) + condition.value(normal) : 0.0);
    const auto reaches = [&](const Point& centre, double radius) {
      return signed_distance(Ball{centre, radius}, feet_near(centre, part).feet.points) <= 0;
    };
    return search_.find(data, bounds_of_part(part), reaches);
  }

  [[nodiscard]] Trail feet_near(std::span<const double> points, int part) const {
    const std::size_t dimension = domain_.dimension();
    Trail trail;
    for (std::size_t i = 0; i < points.size(); i += dimension) {
      trail.add_contact(walker_.walls(), points.subspan(i, dimension),
                        {.part = part, .depth_of_start = 1 / domain_.boundary_to_volume()});
    }
    return trail;
  }

  const Problem& problem_;
  const Domain& domain_;
  const Walker& walker_;
  const ChainResiduals& residuals_;
  long double volume_;
  PeakSearch search_;
};

}  // namespace

double error_from_narrow_features(const Problem& problem, const Walker& walker,
                                  const ChainResiduals& residuals,
                                  const std::vector<LargestResiduals>& seen) {
  NarrowFeatures features(problem, walker, residuals);
  double largest = features.in_source(seen[residuals.order() - 1].inside);
  // The boundary of an interval has no room for a feature.
  if (problem.dimension() == 1) return largest;
  for (int link = 0; link < residuals.order(); ++link) {
    for (int part = 0; part < std::ssize(problem.domain.parts()); ++part) {
      largest = std::max(largest, features.on_part(part, link, seen[link].on_boundary));
    }
  }
  return largest;
}

}  // namespace biritz::walks
