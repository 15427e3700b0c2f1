#pragma once

#include <vector>

#include "solvers/fundamental/basis/expansion.h"
#include "solvers/geometry/curve.h"

namespace biritz::fundamental {

/// A straight piece of an endless plate on which a force acts. The force per unit of the parameter
/// t, which runs from 0 to 1, is a sum of a few shapes.
struct LinePanel {
  enum class Kind : unsigned char {
    point,  ///< One shape: a unit force at the start.
    plain,  ///< Legendre polynomials.
    /// At a wall's free end, where the reaction grows as the distance to the power of −3/2. The
    /// distance goes as t², and the shapes are the finite part of 1/t² and then polynomials.
    tip,
  };
  static constexpr int kMostShapes = 28;
  using Shapes = std::array<double, kMostShapes>;

  Kind kind = Kind::plain;
  Segment line;
  int shapes = 1;

  [[nodiscard]] double length() const { return norm(line.end - line.start); }
  [[nodiscard]] Vec2 point(double t) const;
  [[nodiscard]] Shapes shapes_at(double t) const;
  /// The force of each shape between two parameters. Only a plain panel can be taken in part.
  [[nodiscard]] Shapes forces(double from = 0, double to = 1) const;
  /// The deflection under each shape. On the panel, the shear is that on its left.
  void jets_at(Vec2 target, const Operator& equation, int order, std::span<Jet> jets) const;
};

/// The deflection of an endless plate under forces on panels.
class LineForces final : public NeuronSum {
 public:
  static constexpr std::string_view kName = "lines";

  /// `coefficients` holds those of each panel in turn.
  LineForces(const Operator& equation, std::vector<LinePanel> panels,
             std::vector<double> coefficients);
  LineForces(const Operator& equation, Unpacker& numbers);

  [[nodiscard]] double total_force() const;

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override;
  [[nodiscard]] std::string_view name() const override { return kName; }
  [[nodiscard]] std::vector<double> pack() const override;
  [[nodiscard]] bool can_share_with(const Term& other) const override;
  [[nodiscard]] int least_sharers() const override;
  [[nodiscard]] std::span<const double> coefficients() const override { return coefficients_; }
  void neuron_jets(const Position& point, int order, std::span<Jet> jets) const override;

 private:
  /// A panel with its forces. One that spans a run of panels has the same moments as they, and so
  /// stands in for them from afar. The cost of a point then hardly grows with their number.
  struct Node {
    LinePanel panel;
    LinePanel::Shapes coefficients{};
    std::size_t descendants = 0;  ///< They follow it.
  };

  void plant_tree();
  /// For panels that lie end to end on one line.
  void add_nodes(std::span<const Node> run);

  Operator equation_;
  std::vector<LinePanel> panels_;
  std::vector<double> coefficients_;
  std::vector<Node> tree_;
};

}  // namespace biritz::fundamental
