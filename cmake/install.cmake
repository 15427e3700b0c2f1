# The headers, the CMake package and the archives. Libraries and programs install themselves.
include(CMakePackageConfigHelpers)

install(DIRECTORY kernels engine $<$<BOOL:${BIRITZ_SOLVERS}>:${PROJECT_SOURCE_DIR}/solvers>
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/biritz
  FILES_MATCHING PATTERN *.h)
install(DIRECTORY examples schema DESTINATION ${CMAKE_INSTALL_DATADIR}/biritz FILES_MATCHING PATTERN *.json PATTERN *.csv)
install(DIRECTORY docs TYPE DOC OPTIONAL)
install(FILES README.md TYPE DOC OPTIONAL)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/biritz)
configure_file(cmake/biritz-config.cmake.in biritz-config.cmake @ONLY)
write_basic_package_version_file(biritz-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT biritz NAMESPACE biritz:: FILE biritz-targets.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/biritz-config.cmake ${PROJECT_BINARY_DIR}/biritz-config-version.cmake
  DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Biritz developers")
set(CPACK_PACKAGE_DESCRIPTION "The biritz program, and the libraries and headers for losses of your own.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libhwy-dev, libfmt-dev, nlohmann-json3-dev, libopenblas-openmp-dev, liblapacke-dev")
include(CPack)
