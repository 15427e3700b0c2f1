#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

/// Published values have too few digits to judge an estimate, so a much finer solve does that.
void expect_honest_estimate(std::string_view domain, std::string_view supports,
                            std::string_view boundary) {
  const std::string text =
      plate_text(domain, fmt::format(R"("load": 1, "supports": [{}])", supports), boundary);
  SCOPED_TRACE(text);
  const Solved usual(text);
  ASSERT_TRUE(usual.converged()) << usual.result.reason;
  const double estimate = usual.result.estimated_error.value_or(NAN);
  const Solved fine(text, {fmt::format("solver.tolerance={}", std::max(estimate / 30, 1e-10))});
  EXPECT_GT(fine.result.steps, estimate > 1e-10 ? usual.result.steps : 0);
  usual.expect_honest(usual.error_against(fine.values(usual.test_points())));
}

TEST(Estimates, AreHonestOnPinsAndWallsSlowly) {
  expect_honest_estimate(
      kUnitSquare, R"({"at": [0, 0]}, {"at": [1, 0]}, {"at": [1, 1]}, {"at": [0, 1]})", kAllFree);
  expect_honest_estimate(kUnitSquare, R"({"at": [0.5, 0.5]})", kSupported);
  expect_honest_estimate(box_to("6, 6"),
                         R"({"at": [1, 1]}, {"at": [5, 1]}, {"at": [5, 5]}, {"at": [1, 5]})",
                         kAllFree);
  expect_honest_estimate(box_to("10, 6"), R"({"from": [4, 0], "to": [4, 6]})", kSupported);
}

TEST(Estimates, AreHonestWithArcsSlowly) {
  for (const char* vertices :
       {R"([-1, 0], [1, 0], {"through": [0, 1]})",
        R"([0, 0], [1, 0], {"through": [1.5, 0.5]}, [1, 1], [0, 1], {"through": [-0.5, 0.5]})",
        R"({"at": [0, 0], "fillet": 0.2}, {"at": [0, 1], "fillet": 0.2},
           {"at": [1, 1], "fillet": 0.2}, {"at": [1, 0], "fillet": 0.2})"}) {
    expect_honest_estimate(fmt::format(R"({{"type": "polygon", "vertices": [{}]}})", vertices), "",
                           kSupported);
  }
}

}  // namespace
}  // namespace biritz::testing
