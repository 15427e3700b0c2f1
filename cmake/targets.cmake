# biritz_add_library(<name> <source>...)
#
# Adds the static library biritz_<name>, which other projects know as biritz::<name>.
function(biritz_add_library name)
  add_library(biritz_${name} STATIC ${ARGN})
  add_library(biritz::${name} ALIAS biritz_${name})
  set_target_properties(biritz_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(biritz_${name} PUBLIC cxx_std_20)
  target_include_directories(biritz_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/biritz>)
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS biritz_${name} EXPORT biritz)
  endif()
endfunction()
