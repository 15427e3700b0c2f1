#pragma once

#include <memory>
#include <string_view>

#include "engine/network.h"
#include "solvers/neural/scaling.h"
#include "solvers/solution.h"

namespace biritz {

/// One trained network, in the problem's own units.
class NetworkSolution final : public Solution {
 public:
  static constexpr std::string_view kKind = "network";

  /// Evaluates the first of the networks, in `type`. Only that one is archived.
  NetworkSolution(Weights weights, DataType type, Scaling scaling);
  /// Throws InputError if the arrays do not make a network of this dimension.
  static std::shared_ptr<const Solution> restore(const Archive& archive, int dimension);

  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const override;
  [[nodiscard]] Archive archive() const override;

  [[nodiscard]] const Weights& weights() const { return weights_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }

 private:
  [[nodiscard]] const Network& network() const { return weights_.networks.front(); }

  Weights weights_;
  DataType type_;
  Scaling scaling_;
};

}  // namespace biritz
