file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX ^cuda/)
biritz_add_library(engine ${sources})
target_link_libraries(biritz_engine PUBLIC biritz_kernels
                      PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::OpenBLAS PkgConfig::LAPACKE ${CMAKE_DL_LIBS})

# Its loops vectorise only at this level.
set_source_files_properties(linalg/matrix.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-math-errno")

biritz_embed_mpi_plugins(biritz_engine)

add_subdirectory(cuda)
# A custom command serves only the targets of the folder that states it.
get_target_property(has_toolkit biritz_engine BIRITZ_HAS_TOOLKIT)
if(has_toolkit)
  include(cuda/selection_plugin.cmake)
endif()
