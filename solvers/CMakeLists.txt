find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
biritz_add_library(solvers ${sources})
target_link_libraries(biritz_solvers PUBLIC biritz_engine
                      PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
