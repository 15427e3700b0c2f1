set(BIRITZ_TORCH_DIR "" CACHE PATH "LibTorch's folder, with include/ and lib/, for the baseline")
set(BIRITZ_JAX_PYTHON "" CACHE FILEPATH "A Python that has JAX, for the baseline")

target_sources(step PRIVATE baseline.cpp workload.cpp)

set(libtorch_program "")
if(BIRITZ_TORCH_DIR AND EXISTS ${BIRITZ_TORCH_DIR}/lib/libtorch_cpu.so)
  add_subdirectory(libtorch)
  add_dependencies(step libtorch_step)
  set(libtorch_program $<TARGET_FILE:libtorch_step>)
endif()

set_property(SOURCE baseline.cpp TARGET_DIRECTORY step PROPERTY COMPILE_DEFINITIONS
  BIRITZ_LIBTORCH_PROGRAM="${libtorch_program}"
  BIRITZ_JAX_PYTHON="${BIRITZ_JAX_PYTHON}"
  BIRITZ_JAX_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/jax_step.py")
