biritz_add_tests(estimate biritz_solvers fmt::fmt)
