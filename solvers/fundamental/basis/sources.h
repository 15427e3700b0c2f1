#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/cpu/plane_sums.h"
#include "solvers/fundamental/basis/expansion.h"

namespace biritz::fundamental {

/// A few neurons that solve the unloaded equation everywhere but at their common site. In the plane
/// they are derivatives of `RadialKernels`, and y is the complex offset from the site.
enum class SourceKind : unsigned char {
  pole,   ///< The real and imaginary parts of 1/y, and for the fourth order of ȳ/y.
  force,  ///< log|y|, and for the fourth order a point force and two point couples.
  space,  ///< In three dimensions 1/r, and for the fourth order r.
};

inline constexpr int kMostNeuronsPerSource = 4;
/// Which of a `force` source's neurons is the deflection under a unit force.
inline constexpr int kUnitForceNeuron = 1;

int neurons_per_source(SourceKind kind, const Operator& equation);

using SourceJets = std::array<Jet, kMostNeuronsPerSource>;

/// The jets, up to `order`, of one source's neurons at each of the points. Poles without a
/// foundation have `cpu::apply_to_poles` instead.
void source_jets(SourceKind kind, const Operator& equation, const Position& site,
                 std::span<const Position> points, int order, std::span<SourceJets> jets);

inline cpu::JetTargets targets_of(std::span<const Position> points, int order,
                                  std::span<Jet> jets) {
  static_assert(sizeof(Jet) == kJetSize * sizeof(double));
  return {points, order, reinterpret_cast<double*>(jets.data())};
}

class Sources final : public NeuronSum {
 public:
  static constexpr std::string_view kName = "sources";

  /// `coefficients` holds those of each site in turn.
  Sources(SourceKind kind, const Operator& equation, std::vector<Position> sites,
          std::vector<double> coefficients);
  Sources(const Operator& equation, Unpacker& numbers);

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override;
  [[nodiscard]] bool is_homogeneous() const override { return true; }
  [[nodiscard]] std::string_view name() const override { return kName; }
  [[nodiscard]] std::vector<double> pack() const override;
  [[nodiscard]] bool can_share_with(const Term& other) const override;
  [[nodiscard]] std::span<const double> coefficients() const override { return coefficients_; }
  void neuron_jets(const Position& point, int order, std::span<Jet> jets) const override;

 private:
  /// Each of these sums its kind faster than neuron by neuron.
  void add_kelvin_poles(std::span<const Position> points, int order, std::span<Jet> jets) const;
  void add_values_in_space(std::span<const Position> points, std::span<Jet> jets) const;

  /// 0 for a neuron that the equation lacks.
  [[nodiscard]] double coefficient(std::size_t site, int neuron) const {
    return neuron < width_ ? coefficients_[site * width_ + neuron] : 0;
  }

  SourceKind kind_;
  Operator equation_;
  int width_;
  std::vector<Position> sites_;
  std::vector<double> coefficients_;
};

}  // namespace biritz::fundamental
