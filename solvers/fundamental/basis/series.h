#pragma once

#include <utility>
#include <vector>

#include "engine/linalg/matrix.h"
#include "solvers/fundamental/basis/expansion.h"

namespace biritz::fundamental {

/// Smooth neurons: products of one function of each coordinate, on a box about the origin.
struct SeriesBasis {
  enum class Kind : unsigned char {
    chebyshev,
    sine,  ///< The Fourier modes that vanish on the box's faces.
  };

  Kind kind = Kind::chebyshev;
  Position half_sides{1, 1, 1};
  Powers counts{1, 1, 1};

  /// The factor by which the operator scales the plane sine with these indices, counted from 0.
  [[nodiscard]] double symbol(const Operator& equation, int i, int j) const;
  /// The products whose indices add up to no more than the first axis's highest.
  [[nodiscard]] std::vector<Powers> up_to_total_degree() const;
  /// A derivative of each of an axis's functions, in a column for each point.
  [[nodiscard]] Matrix table(int axis, int derivative, std::span<const Position> points) const;
};

class Series final : public Term {
 public:
  static constexpr std::string_view kName = "series";

  /// The rows of `coefficients` go with the first axis, and the columns with the second and third.
  Series(const Operator& equation, const SeriesBasis& basis, Matrix coefficients)
      : equation_(equation), basis_(basis), coefficients_(std::move(coefficients)) {}
  Series(const Operator& equation, Unpacker& numbers);

  /// The load under which this is the deflection.
  [[nodiscard]] std::vector<double> load(std::span<const Position> points) const;

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override;
  [[nodiscard]] std::string_view name() const override { return kName; }
  [[nodiscard]] std::vector<double> pack() const override;

 private:
  /// A row for each point and a column for each of `wanted`.
  [[nodiscard]] Matrix derivatives(std::span<const Position> points,
                                   std::span<const Powers> wanted) const;

  Operator equation_;
  SeriesBasis basis_;
  Matrix coefficients_;
};

}  // namespace biritz::fundamental
