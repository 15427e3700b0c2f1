file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX ^cuda/)
biritz_add_library(engine ${sources})
target_link_libraries(biritz_engine PUBLIC biritz_kernels
                      PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::OpenBLAS PkgConfig::LAPACKE ${CMAKE_DL_LIBS})

biritz_embed_mpi_plugins(biritz_engine)

add_subdirectory(cuda)
