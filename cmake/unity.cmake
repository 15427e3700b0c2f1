# biritz_unite(<folder>)
#
# Makes every target in and below the folder compile the sources of each of its folders as one file.
# Most of a source's time goes on library headers, so a clean build is several times quicker. The
# price: two sources in one folder cannot give one name to two things, even in unnamed namespaces.
function(biritz_unite folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  # Highway includes each source into itself, once for each instruction set.
  list(REMOVE_ITEM targets biritz_kernels)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # These would mistake the joined sources for headers. clang-tidy finds shadowing.
    target_compile_options(${target} PRIVATE -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(GET source PARENT_PATH group)
      cmake_path(RELATIVE_PATH group BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${group} group)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
    endforeach()
  endforeach()

  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    biritz_unite(${subfolder})
  endforeach()
endfunction()
