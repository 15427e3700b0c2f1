biritz_add_tests(plate biritz_solvers nlohmann_json::nlohmann_json fmt::fmt)
target_compile_definitions(plate_tests PRIVATE BIRITZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
