#include "solvers/fundamental/results/survey.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/geometry/regions/rim.h"

namespace biritz::fundamental {
namespace {

constexpr double kWidestSpacing = 0.08;
/// The spacing as a share of the length over which the solution varies.
constexpr double kGrading = 0.5;
constexpr int kStationsPerSize = 8;
constexpr int kStationsOnCircle = 24;
/// The share of a corner's radius down to which the stations on its edges crowd toward it.
constexpr double kNearestToCorner = 1e-3;
constexpr double kBesideLine = 1e-8;
/// Neighbours in the area lie within this many spacings, as a cell twice as wide does.
constexpr double kNeighbourhood = 1.65;

/// Returns the parameters of its stations.
std::vector<double> add_track(const Track& track, const std::function<double(double)>& spacing,
                              Survey& survey) {
  const Curve& curve = track.curve;
  const auto step = [&](double t) {
    return std::min(spacing(t) / curve.speed(t), (curve.to - curve.from) / 4);
  };
  std::vector<double> marks = divide(curve.from, curve.to, step);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const int index = static_cast<int>(survey.stations.size());
    Survey::Station station{static_cast<int>(survey.tracks.size()), {marks[i], 0}, step(marks[i])};
    if (i > 0) station.neighbours.push_back(index - 1);
    if (i + 1 < marks.size()) station.neighbours.push_back(index + 1);
    survey.stations.push_back(std::move(station));
  }
  survey.tracks.push_back(track);
  return marks;
}

/// A station of the area. In a layer its neighbours lie further apart along than `across`.
struct Spot {
  Vec2 at;
  double spacing = 0;
  Vec2 across{1, 0};
  double spacing_along = 0;
};

class Surveyor {
 public:
  Surveyor(const NormalizedProblem& scaled, const Loads& loads, const Outline& outline)
      : scaled_(scaled), corners_(outline.corners), decay_length_(scaled.equation.decay_length()) {
    place_sites(loads, outline);
    for (const Edge& edge : outline.edges) add_edge(edge);
    for (const auto& patch : patches_of(scaled, loads)) add_rim(patch->rim());
    for (const Curve& line : scaled.layout.lines()) add_line(line);
    const Vec2 sides = 2 * in_plane(scaled.half_sides);
    const int columns = static_cast<int>(std::ceil(sides.x / kWidestSpacing));
    const int rows = static_cast<int>(std::ceil(sides.y / kWidestSpacing));
    const double width = std::max(sides.x / columns, sides.y / rows);
    for (int i = 0; i < columns * rows; ++i) {
      const int row = i / columns;
      add_cell(width * Vec2{i % columns - (columns - 1) / 2.0, row - (rows - 1) / 2.0}, width,
               sites_);
    }
  }

  Survey finish() && {
    std::ranges::stable_sort(area_, {}, [](const Spot& spot) { return spot.at.x; });
    const int first = static_cast<int>(survey_.stations.size());
    for (int i = 0; i < std::ssize(area_); ++i) {
      const Spot& spot = area_[i];
      Survey::Station station{.at = spot.at, .spacing = spot.spacing};
      const double reach = kNeighbourhood * std::max(spot.spacing, spot.spacing_along);
      for (const int sense : {-1, 1}) {
        for (int j = i + sense; j >= 0 && j < std::ssize(area_); j += sense) {
          const Vec2 offset = area_[j].at - spot.at;
          if (std::abs(offset.x) > reach) break;
          const Vec2 stretched{dot(offset, spot.across) / (kNeighbourhood * spot.spacing),
                               cross(offset, spot.across) / reach};
          if (dot(stretched, stretched) < 1) station.neighbours.push_back(first + j);
        }
      }
      survey_.stations.push_back(std::move(station));
    }
    return std::move(survey_);
  }

 private:
  void add_site(Vec2 at, double size) { sites_.push_back({at, std::min(size, decay_length_)}); }

  /// The neurons need not follow the solution as closely as a search for its peaks must.
  void place_sites(const Loads& loads, const Outline& outline) {
    for (const Feature& site : outline.sites) add_site(site.at, site.size / 2);
    for (const Corner& corner : outline.corners) add_site(corner.at, corner.radius / 8);
    for (const PointForce& force : outline.inner_forces) {
      add_site(in_plane(force.at), kWidestSpacing);
    }
    for (const Edge& edge : outline.edges) {
      for (std::size_t i = 0; !edge.curve.is_straight() && i < edge.marks.size(); ++i) {
        sites_.push_back({edge.curve.point(edge.marks[i]), edge.sizes[i] / 2});
      }
    }
    for (const Vec2 at : scaled_.layout.points()) add_site(at, kWidestSpacing / 2);
    for (const auto& patch : patches_of(scaled_, loads)) {
      const double radius = patch->load().radius;
      // A polynomial may have as many peaks as its degree.
      if (const int degree = patch->load().degree(); degree > 2) {
        finer_.push_back({patch->load().centre, radius, radius / degree});
      }
      double shortest = radius;
      for (const Curve& curve : patch->rim()) shortest = std::min(shortest, curve.length());
      for (const Curve& curve : patch->rim())
        add_site(curve.start(), std::max(shortest, radius / 16));
    }
  }

  [[nodiscard]] double spacing_at(Vec2 point, std::span<const Feature> sites) const {
    double spacing = std::min(kWidestSpacing, kGrading * size_near(sites, point));
    for (const Disc& disc : finer_) {
      const double outside = std::max(0.0, norm(point - disc.centre) - disc.radius);
      spacing = std::min(spacing, disc.spacing + kGrading * outside);
    }
    return spacing;
  }

  void add_edge(const Edge& edge) {
    const auto spacing = [&](double t) {
      const Vec2 at = edge.curve.point(t);
      double least = std::min(spacing_at(at, sites_), edge.size_at(t) / kStationsPerSize);
      for (const Corner& corner : corners_) {
        least = std::min(least, norm(corner.at - at) + kNearestToCorner * corner.radius);
      }
      return least;
    };
    for (const double t : add_track({edge.curve, true}, spacing, survey_)) {
      if (t == edge.curve.from || t == edge.curve.to) continue;
      const Vec2 at = edge.curve.point(t);
      const Vec2 inward = -1 * edge.curve.normal(t);
      const double depth = depth_along(at, inward, [&](Vec2 point) { return contains(point); });
      add_layers(at, inward, std::min(depth / 6, decay_length_ / 2));
    }
  }

  /// The shear jumps across a line of forces, so each side has a track.
  void add_line(const Curve& line) {
    for (const double side : {-1, 1}) {
      const Vec2 aside = side * kBesideLine * line.normal(0);
      const Curve track{Segment{line.start() + aside, line.end() + aside}};
      for (const double t : add_track(
               {track}, [&](double at) { return spacing_at(track.point(at), sites_); }, survey_))
        add_layers(track.point(t), side * line.normal(0), decay_length_ / 2);
    }
  }

  void add_rim(const std::vector<Curve>& rim) {
    for (const Curve& curve : rim) {
      const auto spacing = [&](double t) {
        const Vec2 at = curve.point(t);
        // A rim may run far outside the plate.
        const double least = spacing_at(at, sites_) + std::max(0.0, norm(at) - 1) / 2;
        return curve.is_straight() ? least : std::min(least, curve.speed(t) / kStationsOnCircle);
      };
      for (const double t : add_track({curve}, spacing, survey_)) {
        const Vec2 at = curve.point(t);
        if (t == curve.from || t == curve.to || !contains(at)) continue;
        const Vec2 outward = curve.normal(t);
        const double depth =
            depth_along(at, -1 * outward, [&](Vec2 point) { return encloses(rim, point); });
        // One station inside a thin patch is enough to climb its ridge from.
        if (depth < spacing(t)) add_station({at - depth / 2 * outward, depth / 2});
        for (const double sense : {-1, 1}) add_layers(at, sense * outward, decay_length_ / 2);
      }
    }
  }

  /// How far a region reaches from a point of its outline, to within a factor of 2. It is infinite
  /// if the cells there are fine enough for the region.
  [[nodiscard]] double depth_along(Vec2 start, Vec2 inward,
                                   const std::function<bool(Vec2)>& is_inside) const {
    double depth = 4 * spacing_at(start, sites_);
    if (is_inside(start + depth * inward)) return INFINITY;
    for (int halving = 0; halving < 30; ++halving) {
      depth /= 2;
      if (is_inside(start + depth * inward)) return 1.5 * depth;
    }
    return INFINITY;
  }

  /// Across a narrow strip, or a foundation's waves beside a line, the solution varies far faster
  /// than along them. Square cells would be legion there.
  void add_layers(Vec2 start, Vec2 direction, double first) {
    const double cell = spacing_at(start, sites_);
    if (first > cell / 2) return;
    double distance = first;
    while (distance < 2 * cell && contains(start + distance * direction)) {
      const double step = std::max(first, kGrading * distance);
      add_station({start + distance * direction, step, direction, cell});
      distance += step;
    }
  }

  /// `sites` holds all that can still split the cell.
  void add_cell(Vec2 centre, double width, std::vector<Feature> sites) {
    if (width <= 1.01 * spacing_at(centre, sites)) {
      add_station({centre, width});
      return;
    }
    if (!scaled_.contains(position_of(centre), width)) return;
    std::erase_if(sites, [&](const Feature& site) {
      return kGrading * (site.size + norm(site.at - centre) - width) > width / 2;
    });
    for (const Vec2 side : {Vec2{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}) {
      add_cell(centre + width / 4 * side, width / 2, sites);
    }
  }

  void add_station(const Spot& spot) {
    stop_point();
    if (contains(spot.at)) area_.push_back(spot);
  }

  [[nodiscard]] bool contains(Vec2 point) const { return scaled_.contains(position_of(point)); }

  struct Disc {
    Vec2 centre;
    double radius = 0;
    double spacing = 0;
  };

  const NormalizedProblem& scaled_;
  std::span<const Corner> corners_;
  double decay_length_;  ///< Infinite without a foundation.
  std::vector<Feature> sites_;
  std::vector<Disc> finer_;
  std::vector<Spot> area_;
  Survey survey_;
};

Survey survey_beam(const Beam& beam) {
  Survey survey;
  for (std::size_t i = 1; i < beam.breaks.size(); ++i) {
    const Curve span{Segment{{beam.breaks[i - 1], 0}, {beam.breaks[i], 0}}};
    add_track({span}, [&](double) { return span.length() / (2 * kStationsPerSize); }, survey);
  }
  return survey;
}

}  // namespace

Survey survey_of(const PreparedProblem& prepared, std::span<const Curve> circles) {
  if (prepared.scaled.dimension() == 1) return survey_beam(prepared.beam());
  Survey survey = Surveyor(prepared.scaled, prepared.loads(), prepared.outline()).finish();
  for (const Curve& circle : circles) {
    add_track({circle}, [&](double t) { return circle.speed(t) / kStationsOnCircle; }, survey);
  }
  return survey;
}

}  // namespace biritz::fundamental
