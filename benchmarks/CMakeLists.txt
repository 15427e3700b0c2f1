find_package(CLI11 REQUIRED)

# For the baselines, and for the tests' emulator.
add_library(biritz_subprocess STATIC subprocess.cpp)
target_include_directories(biritz_subprocess PUBLIC ${PROJECT_SOURCE_DIR})

add_executable(step step.cpp sgemm_rate.cpp)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/example*.json)
biritz_embed_files(step examples FILES ${examples})
target_link_libraries(step PRIVATE biritz_solvers biritz_subprocess CLI11::CLI11 fmt::fmt
                                   nlohmann_json::nlohmann_json PkgConfig::OpenBLAS)

add_executable(evaluate evaluate.cpp)
target_link_libraries(evaluate PRIVATE biritz_solvers)

add_executable(solve solve.cpp)
target_link_libraries(solve PRIVATE biritz_solvers)

add_executable(newton_step newton_step.cpp sgemm_rate.cpp)
target_link_libraries(newton_step PRIVATE biritz_engine fmt::fmt PkgConfig::OpenBLAS)

add_executable(ranks ranks.cpp)
target_link_libraries(ranks PRIVATE biritz_solvers fmt::fmt)

add_subdirectory(baselines)
