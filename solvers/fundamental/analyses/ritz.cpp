#include "solvers/fundamental/analyses/ritz.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/linalg/dense.h"
#include "engine/machine/parallel.h"

namespace biritz::fundamental {
namespace {

/// A function that misses its conditions has an energy that its load does not show. Without a
/// penalty on that it could pass for a low mode.
constexpr double kMisfitPenalty = 1e8;
/// The same for one whose load is too rough for the quadrature, and for rounding.
constexpr double kRoughnessPenalty = 1e-6;
constexpr double kRidge = 1e-13;
constexpr int kGreatestSeverity = 10000;
/// A mode that the reach is a smaller share of cannot be told from rounding.
constexpr double kLeastReach = 0.02;
/// Further modes that join the second pass, so that it can sort out a cluster at the top.
constexpr int kSpareModes = 4;

/// To the lower triangle.
void add_squares(const Matrix& rows, Matrix& sum) {
  cpu::multiply_by_transpose(rows.view(true), sum.view(), true, 0);
}

/// Of the symmetric matrix that has this lower triangle.
Matrix projected(Matrix matrix, const Matrix& basis) {
  for (int j = 0; j < matrix.columns(); ++j) {
    for (int i = 0; i < j; ++i) matrix(i, j) = matrix(j, i);
  }
  return multiply(basis, multiply(matrix, basis), Transpose::first);
}

/// The first pass finds the modes under all three penalties. The second is among those alone, and
/// needs only that on the misfit, so the others hardly shift the eigenvalues.
std::optional<std::vector<RitzPair>> solve(const TrialSpace& space, int count, Reach reach,
                                           double severity) {
  const int size = space.stiffness.rows();
  Matrix energy(size, size);
  for (const Matrix& block : space.misfits) add_squares(block, energy);
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) {
      energy(i, j) = severity * kMisfitPenalty * energy(i, j) +
                     (space.stiffness(i, j) + space.stiffness(j, i)) / 2;
    }
  }
  Matrix guarded = energy;
  add_scaled(kRoughnessPenalty / reach.load_per_deflection, space.roughness.entries(),
             guarded.entries());
  for (int j = 0; j < size; ++j) {
    guarded(j, j) +=
        severity * kRidge *
        (guarded(j, j) + space.sizes[j] + reach.eigenvalue * std::abs(space.drive(j, j)));
  }
  stop_point();
  const std::optional<Eigenpairs> first =
      greatest_eigenpairs(space.drive, std::move(guarded), std::min(size, count + kSpareModes));
  if (!first) return std::nullopt;
  const auto is_within_reach = [&](double inverse) {
    return inverse * reach.eigenvalue > kLeastReach;
  };
  Matrix basis(size, static_cast<int>(std::ranges::count_if(first->values, is_within_reach)));
  if (basis.columns() == 0) return std::vector<RitzPair>();
  std::copy_n(first->vectors.entries().begin(), basis.entries().size(), basis.entries().begin());
  const std::optional<Eigenpairs> second = greatest_eigenpairs(
      projected(space.drive, basis), projected(energy, basis), std::min(basis.columns(), count));
  if (!second) return std::nullopt;

  const Matrix modes = multiply(basis, second->vectors);
  std::vector<RitzPair> pairs;
  for (int i = 0; i < modes.columns() && second->values[i] > 0; ++i) {
    pairs.push_back(
        {1 / second->values[i], 0, 0, {modes.column(i).begin(), modes.column(i).end()}});
  }
  for (const Matrix& block : space.misfits) {
    const Matrix misfits = multiply(block, modes);
    for (int i = 0; i < std::ssize(pairs); ++i)
      pairs[i].residual = std::max(pairs[i].residual, norm_of(misfits.column(i)));
  }
  // A mode gains a little by missing its conditions, until the penalty on that is as great.
  for (RitzPair& pair : pairs)
    pair.doubt = pair.residual * (1 + 4 * severity * kMisfitPenalty * pair.residual);
  return pairs;
}

}  // namespace

void TrialSpace::add_work(const Matrix& loads, const Matrix& deflections) {
  cpu::multiply(loads.view(true), deflections.view(), stiffness.view(), true, 0);
  add_squares(loads, roughness);
  for (int j = 0; j < loads.columns(); ++j)
    sizes[j] += norm_of(loads.column(j)) * norm_of(deflections.column(j));
}

void TrialSpace::add_drive(double factor, const Matrix& motions) {
  if (factor == 1) return add_squares(motions, drive);
  Matrix squares(drive.rows(), drive.columns());
  add_squares(motions, squares);
  add_scaled(factor, squares.entries(), drive.entries());
}

std::vector<RitzPair> lowest_pairs(const TrialSpace& space, int count, Reach reach) {
  for (int severity = 1; severity <= kGreatestSeverity; severity *= 10) {
    if (auto pairs = solve(space, count, reach, severity)) return *std::move(pairs);
  }
  return {};
}

}  // namespace biritz::fundamental
