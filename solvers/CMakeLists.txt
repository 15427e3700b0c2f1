file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
biritz_add_library(solvers ${sources})
target_link_libraries(biritz_solvers PUBLIC biritz_engine
                      PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

# The inner loops of least squares vectorise only without errno and the checks for NaN in complex products.
set(hot_sources fit/columns.cpp basis/legendre_forces.cpp basis/line_forces.cpp basis/patch.cpp
                basis/radial.cpp basis/sources.cpp)
list(TRANSFORM hot_sources PREPEND fundamental/)
# Naming them as sources makes CMake fail if one has moved, where its options would silently be lost.
target_sources(biritz_solvers PRIVATE ${hot_sources})
set_source_files_properties(${hot_sources}
  PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fcx-limited-range;-fno-math-errno")
