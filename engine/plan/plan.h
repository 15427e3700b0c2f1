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

/// Networks whose jets must all be known before any of their adjoints can start. That is usually
/// one: in the coupled method, w is one stage, and u, which reads w's value, the next.
struct Stage {
  std::vector<NetworkUse> uses;
  /// From the table's rows up to this stage's: ∂integrand/∂row for every row of the jet of every
  /// trained use, in order. They are not yet divided by the number of points.
  Program cotangents;
};

/// Draws points. Runs in fp64, since users' coordinates may be far from the origin.
struct SamplerPrograms {
  /// One output. `rows` runs on the random numbers of the first attempt where it is not zero.
  std::optional<Program> accept;
  /// Has no inputs. Its outputs are the first rows of the table: the coordinates, then the data.
  Program rows;
};

/// One mean of the loss.
struct PlannedTerm {
  unsigned series = 0;  ///< The `Draw::series` of its points.
  std::int64_t count = 0;
  SamplerPrograms sampler;
  std::vector<Stage> stages;  ///< In order.
  Program integrand;          ///< One output, from the whole table.
  int row_count = 0;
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

/// Differentiates the loss, and picks for each network the cheapest scheme that serves it.
Plan make_plan(const Loss& loss, const std::vector<Network>& networks);

/// Whether some term uses a network in this way.
bool has_use(const Plan& plan, const std::function<bool(const NetworkUse&)>& is_sought);

/// The floating-point operations of one step, counting only the matrix products that it needs.
double product_flops(const Plan& plan);

}  // namespace biritz
