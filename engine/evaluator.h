#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/graph/expr.h"
#include "engine/network.h"
#include "engine/point_set.h"
#include "engine/tensor.h"

namespace biritz {

/// Evaluates expressions of the coordinates, and of networks, at given points on the CPU. A
/// schedule has its value at step 0.
class Evaluator {
 public:
  /// Networks run in `type`, and all other arithmetic in fp64.
  Evaluator(const ExprVector& outputs, int dimension, const Weights& weights = {},
            DataType type = DataType::fp64);

  /// `points` is row-major, n × dimension. The result is row-major, n × outputs. Calls may overlap.
  [[nodiscard]] std::vector<double> operator()(std::span<const double> points,
                                               int threads = 0) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// Draws the set's points once, and evaluates `outputs` there, which may use the coordinates, the
/// set's `uniform` numbers and tables. The result is row-major, count × outputs. No training step
/// draws these points, unless `term` is given: then they are the first step's, for the loss's point
/// set with that index.
std::vector<double> sample(const PointSet& points, const ExprVector& outputs, std::uint64_t seed,
                           std::optional<unsigned> term = {});

/// The same points as without `term`, for outputs that may also read networks.
std::vector<double> sample(const PointSet& points, const ExprVector& outputs,
                           const Weights& weights, std::uint64_t seed, int threads = 0);

}  // namespace biritz
