find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is compiled far more often than it is hot.
add_compile_options(-O0)

# Builds NAME_tests from the *.cpp files of the calling folder, linked with the libraries given.
function(biritz_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
# The sanitizers cannot follow the emulator's fibres, nor can a plain project link their libraries.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  list(FILTER suites EXCLUDE REGEX "/(cuda|emulator|install)/CMakeLists.txt$")
endif()
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
