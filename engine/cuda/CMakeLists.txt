# No source here needs nvcc: the program carries the kernels' headers and compiles them with NVRTC.
# All but device/ is free of the toolkit too, so the tests' emulator can run it in any build.
file(GLOB sources CONFIGURE_DEPENDS *.cpp fused/*.cpp)
list(FILTER sources EXCLUDE REGEX "/absent\\.cpp$")
target_sources(biritz_engine PRIVATE ${sources})

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/cuda/*.h
  ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cuh
  ${PROJECT_SOURCE_DIR}/kernels/math/*.h)
biritz_embed_files(biritz_engine kernel_headers BASE_DIR ${PROJECT_SOURCE_DIR} FILES ${headers})

if(BIRITZ_CUDA)
  # Global, since the engine's target is made in the folder above.
  set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
  find_package(CUDAToolkit 12.0)
endif()

if(BIRITZ_CUDA AND CUDAToolkit_FOUND)
  file(GLOB device_sources CONFIGURE_DEPENDS device/*.cpp)
  target_sources(biritz_engine PRIVATE ${device_sources})
  # The static runtime starts without a driver. The other libraries are opened when first needed.
  target_link_libraries(biritz_engine PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH toolkit_libraries)
  set_source_files_properties(device/library.cpp TARGET_DIRECTORY biritz_engine PROPERTIES
    COMPILE_DEFINITIONS BIRITZ_TOOLKIT_LIBRARIES="${toolkit_libraries}")
  set_target_properties(biritz_engine PROPERTIES BIRITZ_HAS_TOOLKIT ON)
else()
  target_sources(biritz_engine PRIVATE absent.cpp)
endif()
