cmake_minimum_required(VERSION 3.22)
project(biritz VERSION 0.1.0 LANGUAGES CXX)

option(BIRITZ_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BIRITZ_CUDA "Use the CUDA toolkit, if there is one" ON)
option(BIRITZ_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Only the kernels gain from -O3, and the rest compiles faster without it.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${BIRITZ_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

include(GNUInstallDirs)
include(cmake/embed_files.cmake)
include(cmake/targets.cmake)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(hwy REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

foreach(part kernels engine solvers apps benchmarks examples)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(BIRITZ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
