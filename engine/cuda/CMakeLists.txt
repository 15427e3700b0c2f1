# No source of the engine needs nvcc: the program carries the kernels' headers and compiles them with NVRTC.
# It links nothing of the toolkit either, and opens each library when it first needs it.
if(BIRITZ_CUDA)
  find_package(CUDAToolkit 12.0)
endif()

if(BIRITZ_CUDA AND CUDAToolkit_FOUND)
  # The toolkit comes in many packages, and CMake is content with nvcc's and the runtime's.
  include(CheckIncludeFiles)
  set(CMAKE_REQUIRED_INCLUDES ${CUDAToolkit_INCLUDE_DIRS})
  check_include_files("cuda.h;nvrtc.h;cublas_v2.h;cusolverDn.h;nvtx3/nvToolsExt.h"
    BIRITZ_TOOLKIT_IS_WHOLE LANGUAGE CXX)
  if(NOT BIRITZ_TOOLKIT_IS_WHOLE)
    message(WARNING "Building without CUDA, as ${CUDAToolkit_INCLUDE_DIRS} lacks the headers of "
      "NVRTC, cuBLAS, cuSOLVER or NVTX. Install the whole toolkit, and configure again.")
    unset(BIRITZ_TOOLKIT_IS_WHOLE CACHE)
  endif()
endif()

if(NOT (BIRITZ_CUDA AND CUDAToolkit_FOUND AND BIRITZ_TOOLKIT_IS_WHOLE))
  target_sources(biritz_engine PRIVATE absent.cpp designs/design_names.cpp)
  return()
endif()

set_target_properties(biritz_engine PROPERTIES BIRITZ_HAS_TOOLKIT ON)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/absent\\.cpp$")
target_sources(biritz_engine PRIVATE ${sources})
target_include_directories(biritz_engine SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(device/library.cpp TARGET_DIRECTORY biritz_engine PROPERTIES
  COMPILE_DEFINITIONS BIRITZ_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/cuda/*.h
  ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cuh
  ${PROJECT_SOURCE_DIR}/kernels/math/*.h)
biritz_embed_files(biritz_engine kernel_headers BASE_DIR ${PROJECT_SOURCE_DIR} FILES ${headers})
