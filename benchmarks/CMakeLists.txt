find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)

add_executable(step step.cpp step_timing.cpp sgemm_rate.cpp hardware.cpp)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/example*.json)
biritz_embed_files(step examples FILES ${examples})
target_link_libraries(step PRIVATE biritz_solvers CLI11::CLI11 fmt::fmt
                                   nlohmann_json::nlohmann_json PkgConfig::OpenBLAS)

add_executable(evaluate evaluate.cpp)
target_link_libraries(evaluate PRIVATE biritz_solvers)

add_executable(ranks ranks.cpp hardware.cpp)
target_link_libraries(ranks PRIVATE biritz_solvers fmt::fmt)

add_subdirectory(baselines)
