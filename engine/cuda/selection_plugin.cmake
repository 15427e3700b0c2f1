# Thrust needs nvcc and the CUDA runtime, so its one use is a plugin that the program carries. That
# holds PTX, which the driver compiles for any GPU. Without the plugin, the CPU picks the same points.
find_package(CUDAToolkit REQUIRED)
set(selection_source ${PROJECT_SOURCE_DIR}/kernels/cuda/selection.cu)
set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 -I${PROJECT_SOURCE_DIR}
  -gencode arch=compute_75,code=compute_75 -diag-suppress 1675)  # The shared headers have pragmas for the host.
if(NOT BIRITZ_NVCC_HAS_THRUST AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND ${nvcc} -E ${selection_source} RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${failure}" 0 works)
  set(BIRITZ_NVCC_HAS_THRUST ${works} CACHE INTERNAL "")
endif()
set(plugin)
if(BIRITZ_NVCC_HAS_THRUST)
  set(plugin ${CMAKE_CURRENT_BINARY_DIR}/selection.so)
  add_custom_command(OUTPUT ${plugin}
    COMMAND ${nvcc} -O2 -shared -Xcompiler -fPIC,-fvisibility=hidden -Xlinker -s -L${CUDAToolkit_LIBRARY_DIR}
      ${selection_source} -o ${plugin}
    DEPENDS ${selection_source} ${PROJECT_SOURCE_DIR}/kernels/math/selection.h
    COMMENT "Building the plugin that selects points by Thrust" VERBATIM)
else()
  message(STATUS "Points are selected on the CPU alone, as nvcc cannot compile Thrust and cuRAND with this compiler")
endif()
biritz_embed_files(biritz_engine selection_plugin FILES ${plugin})
