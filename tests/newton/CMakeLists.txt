biritz_add_tests(newton biritz_solvers fmt::fmt)
