#include "solvers/estimate/walks/walker.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"
#include "solvers/neural/scaling.h"

namespace biritz::walks {
namespace {

/// In d dimensions a jump of length R comes about R/√d closer to a wall. So it may be longer than
/// the distance to the wall, as long as that is this many standard deviations.
constexpr double kDeviationsToWall = 2.5;
constexpr int kLastIsotropicDimension = 4;
constexpr double kStrideOverThickness = 0.2;
/// A reflected walk can be very long, and hands in its samples this often.
constexpr int kStepsPerSample = 8;
/// A walk ends when Robin parts have absorbed all but this much of it.
constexpr double kLeastSurvival = 0.02;

std::vector<bool> absorbing_parts(const Problem& problem) {
  std::vector<bool> absorbs;
  absorbs.reserve(problem.condition_of_part.size());
  for (const int condition : problem.condition_of_part) {
    absorbs.push_back(problem.conditions[condition].gives(Trace::value));
  }
  return absorbs;
}

double mean_softness(const Domain& domain, const BoundaryCondition& condition, double thickness) {
  const Expr softness = 1 / (1 + condition.spring(Trace::slope) * thickness);
  if (const std::optional<double> constant = softness.constant()) return *constant;
  const std::vector<double> values =
      sample(boundary_sampler(domain, condition.parts).points(256), {softness}, 0);
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Strictly between 0 and 1, and several times faster than the standard distributions.
double unit_random(std::mt19937_64& random) {
  return (static_cast<double>(static_cast<std::int64_t>(random() >> 12U)) + 0.5) * 0x1p-52;
}

/// Picks one of the items that it is offered, each in proportion to its weight.
struct Reservoir {
  double total = 0;

  bool takes(double weight, std::mt19937_64& random) {
    total += weight;
    return unit_random(random) * total < weight;
  }
};

}  // namespace

void Trail::add_contact(const Walls& walls, std::span<const double> near, Contact contact) {
  feet.points.resize(feet.points.size() + near.size());
  normals.resize(normals.size() + near.size());
  walls.project(near, contact.part, std::span(feet.points).last(near.size()),
                std::span(normals).last(near.size()));
  contacts.push_back(contact);
}

/// The state of one walk at a time.
class Walker::Walk {
 public:
  Walk(const Walker& walker, std::mt19937_64& random, Trail& trail)
      : walker_(walker), walls_(walker.walls_), random_(random), trail_(trail) {}

  void run(std::span<const double> start, Credit credit) {
    std::ranges::copy(start, position_.begin());
    credit_ = credit;
    survival_ = 1;
    has_reflected_ = false;
    const std::size_t first_source = trail_.sources.credits.size();
    const std::size_t first_foot = trail_.feet.credits.size();
    Clearance clearance = walls_.clearance(position_);
    depth_of_start_ = clearance.distance;

    double time = 0;
    for (int step = 1; survival_ > kLeastSurvival && time < walker_.longest_time_; ++step) {
      if (walls_.absorbs(clearance.part) && clearance.distance <= walker_.stop_distance_) {
        add_foot(position_, clearance.part, survival_);
        survival_ = 0;
        break;
      }
      time += jump(walker_.jump_length(clearance));
      clearance = bring_inside(position_, [&](int part, double depth) { reflect(part, depth); });
      if (has_reflected_ && step % kStepsPerSample == 0) hand_in_samples();
    }
    hand_in_samples();
    if (time < walker_.longest_time_) return;
    // Where little holds u, a walk would go on for ages. The rest of it is taken to be more of the
    // same.
    const double factor = 1 + survival_ * walker_.time_to_drain_ / time;
    for (Credit& own : std::span(trail_.sources.credits).subspan(first_source))
      own.weight *= factor;
    for (Credit& own : std::span(trail_.feet.credits).subspan(first_foot)) own.weight *= factor;
  }

 private:
  /// Returns its length. From a few dimensions on, where most of a cube lies outside its ball, the
  /// direction of any of its points is isotropic enough.
  double draw_direction() {
    for (;;) {
      double squared = 0;
      for (double& component : direction_) {
        component = 2 * unit_random(random_) - 1;
        squared += component * component;
      }
      if (squared <= 1 || walker_.dimension_ > kLastIsotropicDimension) return std::sqrt(squared);
    }
  }

  /// Returns the mean time that Brownian motion takes for it, which is the integral of the ball's
  /// Green's function.
  double jump(double length) {
    const int dimension = walker_.dimension_;
    const double scale = length / draw_direction();
    const double time = length * length / (2 * dimension);
    if (sources_.takes(survival_ * time, random_)) {
      // This product has the Green's function's radial density, r − r^(d − 1).
      const double first_factor = std::sqrt(unit_random(random_));
      const double r = first_factor * std::pow(unit_random(random_), 1.0 / dimension);
      for (int axis = 0; axis < dimension; ++axis) {
        source_[axis] = position_[axis] + r * scale * direction_[axis];
      }
    }
    for (int axis = 0; axis < dimension; ++axis) position_[axis] += scale * direction_[axis];
    ++trail_.steps;
    return time;
  }

  /// Mirrors a point in the reflecting parts that it has crossed. It stays beyond an absorbing one.
  template <class OnReflection>
  Clearance bring_inside(Point& x, const OnReflection& on_reflection) {
    Clearance clearance = walls_.clearance(x);
    for (int left = walker_.dimension_ + 4;
         left >= 0 && clearance.distance < 0 && !walls_.absorbs(clearance.part); --left) {
      walls_.project(x, clearance.part, foot_, normal_);
      double depth = 0;
      for (std::size_t axis = 0; axis < x.size(); ++axis)
        depth += (x[axis] - foot_[axis]) * normal_[axis];
      // In a sharp corner, mirror images need not lead back.
      if (depth <= 0 || left == 0) {
        x = foot_;
        left = 0;
      } else {
        on_reflection(clearance.part, depth);
        for (std::size_t axis = 0; axis < x.size(); ++axis) x[axis] -= 2 * depth * normal_[axis];
      }
      clearance = walls_.clearance(x);
    }
    return clearance;
  }

  /// By Tanaka's formula, the distance that the mirror moves a walk is its local time there.
  void reflect(int part, double depth) {
    const Mirror& mirror = walker_.mirrors_[part];
    const double absorbed = -std::expm1(-2 * depth * mirror.coefficient);
    const double exposure = mirror.coefficient > 0 ? absorbed / mirror.coefficient : 2 * depth;
    if (reflections_.takes(survival_ * exposure / mirror.softness, random_)) {
      reflection_ = foot_;
      reflecting_part_ = part;
    }
    survival_ *= 1 - absorbed;
    has_reflected_ = true;
  }

  void hand_in_samples() {
    if (sources_.total > 0 && bring_inside(source_, [](int, double) {}).distance > 0) {
      add_source(source_, sources_.total);
    }
    if (reflections_.total > 0) add_foot(reflection_, reflecting_part_, reflections_.total);
    sources_ = reflections_ = {};
  }

  void add_foot(const Point& near, int part, double weight) {
    trail_.add_contact(walls_, near, {part, depth_of_start_});
    trail_.feet.credits.push_back({credit_.owner, credit_.weight * weight});
  }

  void add_source(const Point& point, double weight) {
    trail_.sources.points.insert(trail_.sources.points.end(), point.begin(), point.end());
    trail_.sources.credits.push_back({credit_.owner, credit_.weight * weight});
  }

  const Walker& walker_;
  const Walls& walls_;
  std::mt19937_64& random_;
  Trail& trail_;

  Credit credit_;
  double depth_of_start_ = 0;
  double survival_ = 1;
  bool has_reflected_ = false;
  Point position_ = Point(walker_.dimension_);

  Reservoir sources_;
  Point source_ = position_;
  Reservoir reflections_;
  Point reflection_ = position_;
  int reflecting_part_ = 0;

  Point direction_ = position_;
  Point foot_ = position_;
  Point normal_ = position_;
};

Walker::Walker(const Problem& problem)
    : dimension_(problem.dimension()),
      walls_(problem.domain, absorbing_parts(problem)),
      eigenvalue_(loosened_eigenvalue(problem)) {
  const Domain& domain = problem.domain;
  const double rigid_eigenvalue = lowest_eigenvalue(domain);
  thickness_ = std::numbers::pi * std::sqrt(dimension_ / rigid_eigenvalue);
  stop_distance_ = 0.02 / domain.boundary_to_volume();
  const auto* ball = std::get_if<Ball>(&domain.outer());
  outer_radius_ = ball != nullptr ? ball->radius : INFINITY;
  longest_time_ = 100 / rigid_eigenvalue;
  time_to_drain_ = 1 / eigenvalue_ + domain.size() * domain.size() / 4;

  std::vector<double> largest_stride{INFINITY};
  for (const Hole& hole : domain.holes()) {
    // Or walks would jump over it.
    largest_stride.push_back(std::max(longest_side(bounds_of(hole.shape)) / 4, stop_distance_));
  }
  mirrors_.resize(domain.parts().size());
  for (const BoundaryCondition& condition : problem.conditions) {
    const double softness = mean_softness(domain, condition, thickness_);
    const double coefficient = (1 / softness - 1) / thickness_;
    // A stiff part holds u within 1/c of itself.
    const double stride =
        std::min(kStrideOverThickness * thickness_, stop_distance_ + 0.5 / coefficient);
    for (const int part : condition.parts) {
      mirrors_[part] = {softness, coefficient,
                        std::min(stride, largest_stride[domain.parts()[part].shape])};
    }
  }
}

double Walker::jump_length(const Clearance& clearance) const {
  const double room = std::min(std::max(clearance.distance_to_absorbing, stop_distance_),
                               std::max(clearance.distance, mirrors_[clearance.part].stride));
  // A long jump along a sphere also drifts out of it, by its length squared over the diameter.
  const double stretched = std::min(room * std::sqrt(dimension_) / kDeviationsToWall,
                                    std::sqrt(outer_radius_ * room / 2));
  return std::max(room, stretched);
}

Trail Walker::walk(const Visits& starts, std::mt19937_64& random) const {
  Trail trail;
  Walk walk(*this, random, trail);
  for (std::size_t i = 0; i < starts.credits.size(); ++i) {
    walk.run(std::span(starts.points).subspan(i * dimension_, dimension_), starts.credits[i]);
  }
  return trail;
}

Trail Walker::nearest_feet(std::span<const double> points) const {
  Trail trail;
  for (std::size_t i = 0; i < points.size(); i += dimension_) {
    const auto point = points.subspan(i, dimension_);
    const Clearance clearance = walls_.clearance(point);
    trail.add_contact(walls_, point, {clearance.part, clearance.distance});
  }
  return trail;
}

}  // namespace biritz::walks
