biritz_add_tests(problem biritz_solvers nlohmann_json::nlohmann_json fmt::fmt)
target_compile_definitions(problem_tests PRIVATE BIRITZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
