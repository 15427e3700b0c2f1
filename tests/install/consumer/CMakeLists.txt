# A user's project. It gets Biritz from the git repository at URL, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(URL)
  include(FetchContent)
  FetchContent_Declare(biritz GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(biritz)
else()
  find_package(biritz 0.1 REQUIRED)
  add_executable(solve solve.cpp)
  target_link_libraries(solve PRIVATE biritz::solvers)
endif()

add_executable(p_laplacian ${EXAMPLE})
target_link_libraries(p_laplacian PRIVATE biritz::engine)
