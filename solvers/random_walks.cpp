#include "solvers/random_walks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "engine/evaluator.h"
#include "engine/graph/lower.h"
#include "solvers/geometry/sampler.h"
#include "solvers/networks/scaling.h"

namespace biritz {
namespace {

constexpr int kWalkStarts = 128;
constexpr int kFewestWalks = 8;
/// In normal random numbers, or twenty operations of the source. Counted rather than timed, so that
/// the estimate repeats.
constexpr double kMostWalkWork = 4e8;

/// The ratio of the Green's functions of Δ² and of −Δ in the unit ball, between its centre and r.
double green_ratio(double r, int dimension) {
  const double power = std::pow(r, dimension - 2);
  const double singular =
      dimension == 4 ? -power * std::log(r) / 2 : (r * r - power) / (2.0 * (dimension - 4));
  return (singular + power * (r * r - 1) / (2 * dimension)) / (1 - power);
}

/// In the largest ball about x that fits the domain, of radius R and with a = R²/2d, the mean value
/// formulas for u and w = −Δu are
///   w(x) = mean w + a·f(y),    u(x) = mean u + a·mean w + a·R²·green_ratio(|y − x|/R)·f(y),
/// with means over its surface, and y drawn by the Green's function. A walk replaces each mean by
/// one random point, until it reaches the boundary. Poisson's equation is the first formula alone.
class Walks {
 public:
  explicit Walks(const Problem& problem)
      : domain_(problem.domain),
        dimension_(problem.dimension()),
        is_poisson_(problem.equation.kind == EquationKind::poisson),
        stop_distance_(1e-3 / std::sqrt(lowest_eigenvalue(domain_))),
        step_work_(dimension_ +
                   static_cast<double>(lower({problem.equation.source}).code.size()) / 20),
        source_({problem.equation.source}, dimension_),
        boundary_(
            {datum(problem, &BoundaryCondition::u), datum(problem, &BoundaryCondition::laplacian)},
            dimension_ + 1) {}

  [[nodiscard]] double work() const { return work_; }

  /// One sample of u at each of the points.
  std::vector<double> run(const std::vector<double>& starts) {
    std::vector<Walker> walkers;
    for (auto start = starts.begin(); start != starts.end(); start += dimension_) {
      walkers.push_back({.position = {start, start + dimension_}});
    }
    std::vector<Walker*> moving(walkers.size());
    std::ranges::transform(walkers, moving.begin(), [](Walker& walker) { return &walker; });
    while (!moving.empty()) step(moving);

    std::vector<double> ends;
    for (const Walker& walker : walkers) {
      ends.insert(ends.end(), walker.position.begin(), walker.position.end());
      ends.push_back(nearest_part(walker.position));
    }
    const std::vector<double> data = boundary_(ends, 1);
    std::vector<double> samples(walkers.size());
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      samples[i] = walkers[i].sum + data[2 * i] - walkers[i].weight_of_w * data[2 * i + 1];
    }
    return samples;
  }

 private:
  struct Walker {
    Point position;
    double sum = 0;
    double weight_of_w = 0;
    double weight_of_source = 0;  ///< In the step under way.
  };

  /// The part's index is one more coordinate.
  static Expr datum(const Problem& problem, Expr BoundaryCondition::* field) {
    return by_condition(problem, coordinate(problem.dimension()),
                        [=](const BoundaryCondition& condition) { return condition.*field; });
  }

  /// The distance to the boundary, and the shape on which the nearest point lies.
  [[nodiscard]] std::pair<double, int> nearest_shape(const Point& x) const {
    std::pair nearest(-signed_distance(domain_.outer(), x), 0);
    for (int shape = 1; shape <= std::ssize(domain_.holes()); ++shape) {
      nearest = std::min(nearest, std::pair(signed_distance(domain_.shape(shape), x), shape));
    }
    return nearest;
  }

  [[nodiscard]] int nearest_part(const Point& x) const {
    const int shape = nearest_shape(x).second;
    const auto* box = std::get_if<Box>(&domain_.shape(shape));
    const auto distance = [&](const Part& part) -> double {
      if (part.shape != shape) return INFINITY;
      const int axis = part.face / 2;
      return box == nullptr ? 0
                            : std::abs(x[axis] - (part.face % 2 == 0 ? box->min : box->max)[axis]);
    };
    const std::vector<Part>& parts = domain_.parts();
    return static_cast<int>(std::ranges::min_element(parts, {}, distance) - parts.begin());
  }

  /// Moves the walkers, and drops those that have arrived.
  void step(std::vector<Walker*>& moving) {
    std::vector<double> source_points;
    std::erase_if(moving, [&](Walker* walker) {
      const double radius = nearest_shape(walker->position).first;
      if (radius <= stop_distance_) return true;
      jump(*walker, radius, source_points);
      return false;
    });
    const std::vector<double> sources = source_(source_points, 1);
    for (std::size_t i = 0; i < moving.size(); ++i) {
      moving[i]->sum += moving[i]->weight_of_source * sources[i];
    }
    work_ += step_work_ * static_cast<double>(moving.size());
  }

  void jump(Walker& walker, double radius, std::vector<double>& source_points) {
    std::ranges::generate(direction_, [&] { return normal_(random_); });
    const double scale = radius / std::sqrt(std::inner_product(direction_.begin(), direction_.end(),
                                                               direction_.begin(), 0.0));
    // This product has the Green's function's radial density, r − r^(d − 1).
    const double first_factor = std::sqrt(open_unit_(random_));
    const double r = first_factor * std::pow(open_unit_(random_), 1.0 / dimension_);
    for (int axis = 0; axis < dimension_; ++axis) {
      source_points.push_back(walker.position[axis] + r * scale * direction_[axis]);
      walker.position[axis] += scale * direction_[axis];
    }
    const double a = radius * radius / (2 * dimension_);
    walker.weight_of_source =
        is_poisson_ ? a : a * (walker.weight_of_w + radius * radius * green_ratio(r, dimension_));
    walker.weight_of_w += a;
  }

  Domain domain_;
  int dimension_;
  bool is_poisson_;
  double stop_distance_;
  double step_work_;
  Evaluator source_;
  Evaluator boundary_;
  double work_ = 0;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  std::uniform_real_distribution<double> open_unit_{1e-12, 1 - 1e-12};
  Point direction_ = Point(dimension_);
};

/// The samples of u − ũ at one point.
struct Misfits {
  double sum = 0;
  double squares = 0;
};

/// The noise of the walks adds its variance to every square, so that is taken off again.
std::optional<ErrorEstimate> estimate_from(const std::vector<Misfits>& misfits,
                                           const std::vector<double>& claimed, double walks) {
  double error = 0;
  double size = 0;
  double noise = 0;
  double noise_spread = 0;
  for (std::size_t i = 0; i < misfits.size(); ++i) {
    const double mean = misfits[i].sum / walks;
    const double variance = std::max(0.0, misfits[i].squares / walks - mean * mean) / (walks - 1);
    error += mean * mean;
    size += std::pow(claimed[i] + mean, 2);
    noise += variance;
    noise_spread = std::hypot(noise_spread, std::sqrt(2) * variance);
  }
  if (!(size > noise)) return std::nullopt;
  return ErrorEstimate{.difference = std::sqrt(std::max(0.0, error - noise) / (size - noise)),
                       .of_reference = std::sqrt(2 * noise_spread / (size - noise))};
}

}  // namespace

std::optional<ErrorEstimate> compare_with_random_walks(const Problem& problem,
                                                       const Solution& solution,
                                                       double resolution) {
  if (problem.equation.order > 2) return std::nullopt;
  for (const BoundaryCondition& condition : problem.conditions) {
    if (condition.type != ConditionType::dirichlet && condition.type != ConditionType::navier) {
      return std::nullopt;
    }
  }
  const std::vector<double> starts = sample(interior_sampler(problem.domain).points(kWalkStarts),
                                            coordinates(problem.dimension()), 0);
  const std::vector<double> claimed = solution.evaluate(starts, {}, 1).value;
  std::vector<Misfits> misfits(kWalkStarts);
  Walks walks(problem);
  for (int count = 1;; ++count) {
    const std::vector<double> samples = walks.run(starts);
    for (int i = 0; i < kWalkStarts; ++i) {
      misfits[i].sum += samples[i] - claimed[i];
      misfits[i].squares += std::pow(samples[i] - claimed[i], 2);
    }
    const bool exhausted = walks.work() > kMostWalkWork;
    if (count < (exhausted ? 2 : kFewestWalks)) continue;
    const std::optional<ErrorEstimate> estimate = estimate_from(misfits, claimed, count);
    if (exhausted || !estimate ||
        estimate->of_reference < std::max(resolution, estimate->difference / 5)) {
      return estimate;
    }
  }
}

}  // namespace biritz
