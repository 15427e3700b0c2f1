biritz_add_tests(pinn biritz_solvers fmt::fmt)
