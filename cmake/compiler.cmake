# These settings hold for our own folders only, so none reaches a project that includes this one.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# An installed program must still find libraries outside the system's folders, such as CUDA's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Only the kernels gain from -O3, and the rest compiles faster without it.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# An including project that names no build type would otherwise train a hundred times slower.
add_compile_options("$<$<CONFIG:>:-O2>")

set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(BIRITZ_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

# The build type Sanitize. -Og compiles as quickly as -O0, and its tests run faster.
# For line numbers in a stack trace, add -g1 to CMAKE_CXX_FLAGS. It takes a third longer to compile.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  set(CMAKE_CXX_FLAGS_SANITIZE
    "-Og -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
endif()
