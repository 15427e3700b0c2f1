#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "kernels/network_shape.h"
#include "kernels/program.h"

namespace biritz {

// A plan is a loss and its gradient, lowered to what a back end executes. Each point has a table of
// rows: its coordinates, then data that do not depend on the weights, then each use's jet.

/// One network at one set of inputs.
struct NetworkUse {
  int network = 0;  ///< Index into `Plan::networks`.
  JetShape jet;
  int first_row = 0;     ///< Where the jet lies in the table.
  bool trained = false;  ///< False if no gradient reaches the network from this term.
};

/// The way back from one output of the integrand through one use.
struct Adjoint {
  int output = 0;
  int use = 0;  ///< Index into `Stage::uses`.
};

/// Networks whose jets must all be known before any of their adjoints can start. That is usually
/// one: in the coupled method, w is one stage, and u, which reads w's value, the next.
struct Stage {
  std::vector<NetworkUse> uses;
  std::vector<Adjoint> adjoints;  ///< Those that are not zero.
  /// From the table's rows up to this stage's: for each adjoint, ∂output/∂row for every row of its
  /// use's jet. They are not yet divided by the number of points.
  Program cotangents;
};

/// Draws points. Runs in fp64, since users' coordinates may be far from the origin.
struct SamplerPrograms {
  /// One output. `rows` runs on the random numbers of the first attempt where it is not zero.
  std::optional<Program> accept;
  /// Has no inputs. Its outputs are the first rows of the table: the coordinates, then the data.
  Program rows;
};

/// What is computed on one point set.
struct PlannedTerm {
  unsigned series = 0;  ///< The `Draw::series` of its points.
  std::int64_t count = 0;
  SamplerPrograms sampler;
  std::vector<Stage> stages;  ///< In order.
  Program integrand;  ///< From the whole table. It has one output for Adam, and one for each
                      ///< residual for Gauss-Newton.
  int row_count = 0;

  [[nodiscard]] int outputs() const { return static_cast<int>(integrand.outputs.size()); }
};

struct PlannedNetwork {
  NetworkShape shape;
  std::size_t first_parameter = 0;
};

/// The programs of `Stage::cotangents` and `PlannedTerm::integrand` hold only inputs, constants and
/// arithmetic.
struct Plan {
  std::vector<PlannedNetwork> networks;
  std::size_t parameter_count = 0;
  std::vector<PlannedTerm> terms;
};

/// `outputs` are expressions of the coordinates, the random numbers and the step.
SamplerPrograms make_sampler(const PointSet& points, const ExprVector& outputs);

/// Differentiates the outputs, and picks for each network the cheapest scheme that serves them.
PlannedTerm make_term(const ExprVector& outputs, const PointSet& points, unsigned series,
                      const std::vector<Network>& networks);

/// With one term for each point set of the loss.
Plan make_plan(const Loss& loss, const std::vector<Network>& networks);

/// Whether some term uses a network in this way.
bool has_use(const Plan& plan, const std::function<bool(const NetworkUse&)>& is_sought);

/// The floating-point operations of one step, counting only the matrix products that it needs.
double product_flops(const Plan& plan);

}  // namespace biritz
