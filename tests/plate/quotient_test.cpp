#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

TEST(Quotients, ANarrowOneOnAnEdgeIsNotLostSlowly) {
  const Solved solved(plate_text(kUnitSquare, R"("load": 1)",
                                 R"({"on": "xmin", "type": "clamped"},
         {"on": "xmax", "type": "free", "shear": "1e5*(sin(t)/t)^8"}, {"type": "free"})",
                                 R"j("constants": {"t": "1e5*(y - 0.37)"})j"));
  EXPECT_TRUE(!solved.converged() || std::abs(solved.u({1, 0.5}) - 0.666) < 1e-3);
}

Solved ball_with(std::string_view source, std::string_view t) {
  return Solved(problem_text(R"({"type": "ball", "center": [0, 0, 0], "radius": 1})",
                             fmt::format(R"("type": "poisson", "f": "{}")", source),
                             R"({"type": "dirichlet"})",
                             fmt::format(R"("constants": {{"t": "{}"}})", t)));
}

TEST(Quotients, ANarrowSpotOrShellInSpaceIsNotPassedSlowly) {
  EXPECT_FALSE(ball_with("1 + 1e12*(sin(t)/t)^8", "1e4*hypot(x - 0.3, y - 0.1, z)").converged());
  EXPECT_FALSE(ball_with("1 + 1e5*(sin(t)/t)^8", "1e6*(hypot(x, y, z) - 0.5)").converged());
}

TEST(Quotients, NoneIsTooNarrowToBeFound) {
  for (const int digits : {10, 12, 13, 15, 20}) {
    const Solved solved(problem_text(
        kUnitBeam, fmt::format(R"("type": "poisson", "f": "1 + 1e{}*(t/sinh(t))^2")", digits),
        R"({"type": "dirichlet"})",
        fmt::format(R"j("constants": {{"t": "1e{}*(x - 0.37)"}})j", digits)));
    EXPECT_FALSE(solved.converged()) << digits;
  }
  EXPECT_FALSE(ball_with("1 + 1e15*(sin(t)/t)^8", "1e15*(x + y - 0.3)").converged());
}

TEST(Quotients, ABroadOneConverges) {
  const Solved solved = ball_with("sin(t)/t", "hypot(x, y, z)");
  EXPECT_TRUE(solved.converged());
  EXPECT_NEAR(solved.u({0, 0, 0}), 1 - std::sin(1.0), 1e-6);
}

}  // namespace
}  // namespace biritz::testing
