#include <algorithm>
#include <complex>
#include <numbers>
#include <random>

#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

using Place = std::complex<double>;

/// A copy of a plate: x ↦ shift + factor·x, with its vertices perhaps in reverse.
struct Placement {
  Place factor = 1;
  Place shift = 0;
  bool reversed = false;

  [[nodiscard]] Point point(Place at) const {
    return {(shift + factor * at).real(), (shift + factor * at).imag()};
  }
  [[nodiscard]] std::string text(Place at) const {
    return fmt::format("[{}, {}]", point(at)[0], point(at)[1]);
  }
};

/// A polygon round the origin with random supports, and perhaps a hole and a foundation.
class RandomPlate {
 public:
  explicit RandomPlate(int seed) : random_(seed) {
    const int corners = 3 + seed % 4;
    for (int i = 0; i < corners; ++i) {
      const double angle = 2 * std::numbers::pi * (i + between(-0.15, 0.15)) / corners;
      vertices_.push_back(std::polar(between(corners > 4 ? 0.55 : 0.8, 1.1), angle));
      supports_.push_back(i == 0 ? 0 : static_cast<int>(between(0, 5)));
    }
    poisson_ratio_ = between(0, 0.49);
    foundation_ = seed % 3 == 1 ? between(1, 200) : 0;
    has_hole_ = seed % 2 == 0;
    inner = std::polar(0.14, between(0, 6));
    on_edge = vertices_[1] + between(0.3, 0.7) * (vertices_[2] - vertices_[1]);
    supports_[1] = 2;
  }

  /// Every load is scaled so that the deflection stays the same.
  [[nodiscard]] std::string text(double load, Place force_at,
                                 const Placement& placement = {}) const {
    const double scale = std::abs(placement.factor);
    const int count = static_cast<int>(vertices_.size());
    const std::vector<std::string> kinds{
        R"("clamped")", R"("simply_supported")", R"("free")", R"("guided")",
        fmt::format(R"("elastic", "stiffness": {}, "rotational_stiffness": {})",
                    50 / std::pow(scale, 3), 2 / scale)};
    std::string vertices;
    std::string boundary;
    for (int i = 0; i < count; ++i) {
      vertices += (i > 0 ? ", " : "") +
                  placement.text(vertices_[placement.reversed ? (count - i) % count : i]);
      boundary += fmt::format(R"({}{{"on": "edge{}", "type": {}}})", i > 0 ? ", " : "", i + 1,
                              kinds[supports_[placement.reversed ? count - 1 - i : i]]);
    }
    std::string hole;
    if (has_hole_) {
      hole = fmt::format(R"({{"type": "ball", "center": {}, "radius": {}}})", placement.text(0),
                         0.06 * scale);
      boundary += R"(, {"type": "free"})";
    }
    return plate_text(
        fmt::format(R"({{"type": "polygon", "vertices": [{}], "holes": [{}]}})", vertices, hole),
        fmt::format(
            R"("poisson_ratio": {}, "foundation": {}, "load": {}, "point_loads": [{{"at": {}, "force": {}}}])",
            poisson_ratio_, foundation_ / std::pow(scale, 4), load / std::pow(scale, 4),
            placement.text(force_at), 1 / (scale * scale)),
        boundary);
  }

  Place inner;
  Place on_edge;  ///< A free one.

 private:
  double between(double low, double high) { return std::lerp(low, high, random_() / 0x1p32); }

  std::mt19937 random_;
  std::vector<Place> vertices_;
  std::vector<int> supports_;
  double poisson_ratio_;
  double foundation_;
  bool has_hole_;
};

class RandomPlates : public ::testing::TestWithParam<int> {};

TEST_P(RandomPlates, AreReciprocal) {
  const RandomPlate plate(GetParam());
  const Solved first(plate.text(0, plate.inner));
  const Solved second(plate.text(0, plate.on_edge));
  ASSERT_TRUE(first.converged() && second.converged());
  const Point inner = Placement().point(plate.inner);
  const Point on_edge = Placement().point(plate.on_edge);
  EXPECT_NEAR(first.u(on_edge), second.u(inner),
              1e-6 * std::sqrt(first.u(inner) * second.u(on_edge)));
}

TEST_P(RandomPlates, AreInEquilibriumAndTheSameWhereverTheyLie) {
  const RandomPlate plate(GetParam());
  const Solved original(plate.text(3, plate.inner));
  ASSERT_TRUE(original.converged()) << original.result.reason;
  const PlateSummary summary = original.summary();
  EXPECT_NEAR(summary.total_load, 1 + 3 * original.problem.domain.volume(), 1e-8);
  EXPECT_NEAR(summary.total_reaction / summary.total_load, 1, 1e-5);

  const double scale = GetParam() % 2 == 0 ? 2500 : 1e-6;
  const Placement placement{std::polar(scale, 1.0 + GetParam()), scale * Place(400, -70), true};
  const Solved moved(plate.text(3, plate.inner, placement));
  ASSERT_TRUE(moved.converged()) << moved.result.reason;
  std::vector<double> points = original.test_points();
  for (std::size_t i = 0; i < points.size(); i += 2) {
    std::ranges::copy(placement.point({points[i], points[i + 1]}), &points[i]);
  }
  EXPECT_LT(original.error_against(moved.values(points)), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPlates, ::testing::Range(0, 6));

}  // namespace
}  // namespace biritz::testing
