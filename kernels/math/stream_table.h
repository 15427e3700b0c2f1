// What the planner tells both devices about a network's derivative streams. A stream holds one
// derivative, in the point's coordinates, of everything in the network. Stream 0 is the value.
#pragma once

namespace biritz {

constexpr int kMaxDerivativeOrder = 4;

/// Where one stream of one of a network's inputs comes from.
struct InputSource {
  static constexpr int kNoRow = -1;

  int row = kNoRow;     ///< Of the point's table.
  double constant = 0;  ///< If it has no row.
};

/// The chain rule through an activation is hₛ = σ′zₛ + Σ c·σ⁽ᵏ⁾·(a product of k lower streams of
/// z). This is one term of that sum. A table of them is sorted by stream, then by k.
struct StreamProduct {
  int stream = 0;
  int factor_count = 0;  ///< k, from 2 on.
  int factors[kMaxDerivativeOrder] = {};
  double coefficient = 0;
};

}  // namespace biritz
