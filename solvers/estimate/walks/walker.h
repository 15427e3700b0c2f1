#pragma once

#include <random>
#include <span>
#include <vector>

#include "solvers/geometry/walls.h"
#include "solvers/problem/problem.h"

namespace biritz::walks {

/// Whose estimate a sample adds to, and with what factor.
struct Credit {
  int owner = 0;
  double weight = 1;
};

/// Weighted points, row-major.
struct Visits {
  std::vector<double> points;
  std::vector<Credit> credits;
};

/// A point of the boundary at which a walk ended or turned back.
struct Contact {
  int part = 0;
  double depth_of_start = 0;  ///< How far from the boundary the walk began.
};

/// What some walks have touched, in the problem's own units. For −Δe = s, the sum of weight·s over
/// a walk's `sources` and of weight·datum over its `feet` is on average e at its start. The datum
/// is e where the problem fixes u, and elsewhere (∂e/∂n + c·e)/(1 + c·`Walker::thickness`).
struct Trail {
  Visits sources;
  Visits feet;
  std::vector<double> normals;    ///< At each foot.
  std::vector<Contact> contacts;  ///< Likewise.
  double steps = 0;

  /// Adds a foot, without a credit, at about the nearest point of the contact's part.
  void add_contact(const Walls& walls, std::span<const double> near, Contact contact);
};

/// Walks on spheres, which Neumann and Robin parts reflect. Of the many points that a walk passes,
/// it keeps a few by reservoir sampling, since the data cost far more than the steps.
///
/// It has a bias of some per cent of e, and so is meant for the equation of an error.
class Walker {
 public:
  explicit Walker(const Problem& problem);

  /// The side of a cube that drains as fast as the domain.
  [[nodiscard]] double thickness() const { return thickness_; }
  /// See `loosened_eigenvalue`.
  [[nodiscard]] double eigenvalue() const { return eigenvalue_; }
  [[nodiscard]] const Walls& walls() const { return walls_; }

  /// One walk from each of the starts, whose weights multiply those of its samples.
  [[nodiscard]] Trail walk(const Visits& starts, std::mt19937_64& random) const;
  /// The feet, without credits, of walks that would go straight to the boundary.
  [[nodiscard]] Trail nearest_feet(std::span<const double> points) const;

 private:
  class Walk;

  /// How a Neumann or Robin part treats a walk.
  struct Mirror {
    double softness = 1;     ///< The mean of 1/(1 + c·thickness).
    double coefficient = 0;  ///< The constant c with that softness.
    double stride = 0;       ///< Next to it, a walk steps as if it were this far away.
  };

  [[nodiscard]] double jump_length(const Clearance& clearance) const;

  int dimension_;
  Walls walls_;
  double eigenvalue_;
  double thickness_;
  double stop_distance_;
  double outer_radius_;  ///< Infinite unless the outer shape is a ball.
  double longest_time_;
  double time_to_drain_;
  std::vector<Mirror> mirrors_;  ///< For each part.
};

}  // namespace biritz::walks
