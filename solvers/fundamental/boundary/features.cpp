#include "solvers/fundamental/boundary/features.h"

#include <algorithm>
#include <cmath>

#include "solvers/geometry/curve_formulas.h"
#include "solvers/geometry/regions/crossings.h"
#include "solvers/intervals/quotient_peaks.h"

namespace biritz::fundamental {
namespace {

/// Narrower peaks of the load are beyond the smooth neurons, so the boundary need not follow them.
constexpr double kNarrowestLoad = 0.005;
constexpr double kPastSeam = 1e-3;

/// The inputs of an `EdgeLaw`'s formulas along a curve, as functions of its parameter.
ExprVector inputs_along(const Curve& curve, double length) {
  const auto [point, normal, curvature] = formulas_of(curve, coordinate(0));
  return {point[0], point[1], 0.0, normal[0], normal[1], 0.0, length * curvature};
}

/// A quotient such as sin(t)/t makes a break, but shows no growth that a corner there could follow.
void add_quotient_peaks(const Expr& data, const Curve& curve, std::span<const double> breaks,
                        Features& features) {
  constexpr double kReach = 0.02;
  if (breaks.empty()) return;
  intervals::QuotientPeaks peaks(data, 1);
  for (const double t : breaks) {
    const Point ends{std::max(0.0, t - kReach), std::min(1.0, t + kReach)};
    // A break at an end of the curve has only one side.
    const double far = t < 0.5 ? ends[1] : ends[0];
    const auto holds_break = [&](const Box& box) {
      return box.min[0] < t + 1e-12 && box.max[0] > t - 1e-12;
    };
    const auto peak = peaks.highest({{ends[0]}, {ends[1]}}, Point{far, (t + far) / 2}, holds_break);
    if (peak.height > 0)
      features.sites.push_back({curve.point(t), peak.width * kReach / 2 * curve.speed(t)});
  }
}

void add_data_features(const NormalizedProblem& scaled, const Curve& curve, const EdgeLaw& law,
                       Features& features) {
  if (!law.has_data && !law.has_springs) return;
  const int part = curve.part;
  const Curve& original = scaled.problem.domain.curve(part);
  const ExprVector data = substitute(law.formulas, inputs_along(original, scaled.frame.length));
  // A closed curve is scanned past its seam, where a jump would show on neither side.
  const double past = curve.is_closed() ? kPastSeam : 0;
  const std::vector<Cell> cells = scan(data, 1, {{curve.from}, {curve.to + past}});
  std::vector<double>& breaks = features.breaks[part];
  std::vector<double> singular;
  for (const Cell& cell : cells) {
    if (!cell.resolved && cell.volume(1) < 1e-12)
      singular.push_back(std::fmod(cell.centre()[0], 1));
  }
  breaks.insert(breaks.end(), singular.begin(), singular.end());
  add_quotient_peaks(sum(data), curve, singular, features);
  for (const Cell& cell : cells) {
    const double t = cell.centre()[0];
    // The corner at a break follows what grows toward it.
    const auto leads_to = [&](double place) {
      return std::abs(curve.is_closed() ? std::remainder(place - t, 1) : place - t) <
             20 * cell.feature_size;
    };
    if (cell.feature_size == 0 || !cell.resolved || std::ranges::any_of(singular, leads_to))
      continue;
    features.sites.push_back({curve.point(t), 2 * cell.feature_size * curve.speed(t)});
  }
}

void add_patch_features(const NormalizedProblem& scaled, const Patch& patch, Features& features) {
  for (const Curve& curve : patch.rim()) {
    if (const Oval* oval = curve.oval()) {
      const double minor = std::min(oval->radii.x, oval->radii.y);
      for (const Vec2 focus : oval->foci()) features.sites.push_back({focus, minor / 2});
    }
    // A corner of a patch is a weak singularity, which need not be followed all the way in.
    if (!curve.is_closed()) {
      features.sites.push_back({curve.start(), std::min(patch.load().radius, 1.0) / 2});
    }
    for (int part = 0; part < std::ssize(features.breaks); ++part) {
      const Curve& edge = scaled.curves[part];
      for (const Vec2 point : common_points(curve, edge)) {
        // Such a break only speeds convergence, and one right beside another would slow it.
        std::vector<double>& breaks = features.breaks[part];
        const auto is_beside = [&](double t) {
          return norm(edge.point(t) - point) < 1e-3 * patch.load().radius;
        };
        double t = edge.nearest(point);
        for (const double end : {0.0, 1.0}) t = !edge.is_closed() && is_beside(end) ? end : t;
        if (std::ranges::none_of(breaks, is_beside)) breaks.push_back(t);
      }
    }
  }
}

/// Leaves out the sites that others nearly cover.
std::vector<Feature> thinned(std::vector<Feature> sites) {
  std::ranges::stable_sort(sites, {}, &Feature::size);
  std::vector<Feature> kept;
  for (const Feature& site : sites) {
    if (site.size < 1 && size_near(kept, site.at) > 1.3 * site.size) kept.push_back(site);
  }
  return kept;
}

}  // namespace

void add_support_features(const NormalizedProblem& scaled, Features& features) {
  const auto add = [&](Vec2 at, bool breaks_edges) {
    bool is_inside = true;
    for (const Curve& curve : scaled.curves) {
      if (curve.distance_to(at) > kSamePlace) continue;
      is_inside = false;
      if (breaks_edges) features.breaks[curve.part].push_back(curve.nearest(at));
    }
    if (is_inside) features.sites.push_back({at, 0});
  };
  for (const Vec2 at : scaled.layout.points()) add(at, true);
  for (const SupportLayout::Stretch& stretch : scaled.layout.stretches) {
    for (const Vec2 end : {stretch.curve.start(), stretch.curve.end()}) add(end, true);
  }
  // A line has a mirror image in a curved edge, which is singular where they come closest.
  for (const Curve& line : scaled.layout.lines()) {
    for (const Curve& curve : scaled.curves) {
      if (!curve.is_straight() && common_points(line, curve).empty())
        add(closest_to(line, curve), false);
    }
  }
}

double size_near(std::span<const Feature> sites, Vec2 point) {
  double least = INFINITY;
  for (const Feature& site : sites) least = std::min(least, site.size + norm(site.at - point));
  return least;
}

Features find_features(const NormalizedProblem& scaled, const Loads& loads) {
  Features features;
  features.breaks.resize(scaled.problem.domain.parts().size());
  for (const Curve& curve : scaled.curves)
    add_data_features(scaled, curve, scaled.law_on(curve.part), features);
  for (const SupportLayout::Stretch& stretch : scaled.layout.stretches)
    add_data_features(scaled, stretch.curve, stretch.law, features);
  for (const auto& patch : patches_of(scaled, loads)) add_patch_features(scaled, *patch, features);
  for (const Cell& cell : loads.cells) {
    if (cell.feature_size == 0) continue;
    features.sites.push_back(
        {in_plane(cell.centre()), std::max(2 * cell.feature_size, kNarrowestLoad)});
  }
  features.sites = thinned(std::move(features.sites));
  return features;
}

}  // namespace biritz::fundamental
