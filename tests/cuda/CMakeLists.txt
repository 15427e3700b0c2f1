get_target_property(has_toolkit biritz_engine BIRITZ_HAS_TOOLKIT)

biritz_add_tests(cuda biritz_test_support biritz_emulator)

if(has_toolkit)
  find_package(CUDAToolkit REQUIRED)
  target_sources(cuda_tests PRIVATE toolkit/compiler_test.cpp toolkit/gpu.cpp)
  target_link_libraries(cuda_tests PRIVATE CUDA::toolkit)

  # Takes minutes, so it is built and run only on request.
  add_executable(cuda_cells EXCLUDE_FROM_ALL toolkit/cells.cpp)
  target_compile_definitions(cuda_cells PRIVATE BIRITZ_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
  target_link_libraries(cuda_cells PRIVATE biritz_solvers biritz_test_support biritz_emulator fmt::fmt)
else()
  target_sources(cuda_tests PRIVATE toolkit/absent.cpp)
endif()
