biritz_add_tests(ritz biritz_solvers biritz_test_support fmt::fmt)
target_compile_definitions(ritz_tests PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
