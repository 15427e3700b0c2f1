cmake_minimum_required(VERSION 3.22)
project(biritz VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Neural solvers for the biharmonic equation, on a fused CPU and CUDA engine")

option(BIRITZ_CUDA "Use the CUDA toolkit, if there is one" ON)
option(BIRITZ_SOLVERS "Build the solvers, and not just the engine" ${PROJECT_IS_TOP_LEVEL})
option(BIRITZ_WERROR "Treat compiler warnings as errors" OFF)
include(CMakeDependentOption)
cmake_dependent_option(BIRITZ_PROGRAMS "Build the command line, the benchmarks and the examples"
  ${PROJECT_IS_TOP_LEVEL} BIRITZ_SOLVERS OFF)
cmake_dependent_option(BIRITZ_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} BIRITZ_PROGRAMS OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/embed_files.cmake)
include(cmake/mpi_plugins.cmake)
include(cmake/targets.cmake)
include(cmake/unity.cmake)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(hwy 1.0.3 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
add_subdirectory(kernels)
add_subdirectory(engine)

if(BIRITZ_SOLVERS)
  find_package(nlohmann_json REQUIRED)
  add_subdirectory(solvers)
endif()

if(BIRITZ_TESTS)
  enable_testing()
endif()

if(BIRITZ_PROGRAMS)
  add_subdirectory(apps)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
endif()

if(BIRITZ_PROGRAMS AND (BIRITZ_PYTHON OR SKBUILD))
  add_subdirectory(python)
endif()

if(BIRITZ_TESTS)
  add_subdirectory(tests)
endif()

biritz_unite(${PROJECT_SOURCE_DIR})

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
