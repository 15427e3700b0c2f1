# These tests use the programs as a user does, and need a Python with tests/requirements.txt.
if(NOT BIRITZ_PYTHON)
  message(STATUS "The command-line tests are left out, as BIRITZ_PYTHON is not set")
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  add_test(NAME cli.${name} COMMAND ${BIRITZ_PYTHON} -B -m pytest -q -p no:cacheprovider ${module})
  set_tests_properties(cli.${name} PROPERTIES
    LABELS cli
    ENVIRONMENT BIRITZ=$<TARGET_FILE:biritz_cli>)
endforeach()
