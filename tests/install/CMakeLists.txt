foreach(case find_package fetch_content packages)
  add_test(NAME install.${case}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${case} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  # They take longest, so they start first.
  set_tests_properties(install.${case} PROPERTIES
    LABELS install COST 100 SKIP_RETURN_CODE 77
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
# Both write the build folder's list of installed files.
set_tests_properties(install.find_package install.packages PROPERTIES RESOURCE_LOCK install)
