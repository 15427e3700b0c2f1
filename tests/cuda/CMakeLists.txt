find_package(CUDAToolkit REQUIRED)

# These run on the emulator as part of cuda_tests, and on a real card as gpu_tests.
set(portable gradient_test.cpp newton_test.cpp registers_test.cpp target.cpp training_test.cpp)
add_library(cuda_portable_tests OBJECT ${portable})
target_link_libraries(cuda_portable_tests PUBLIC biritz_test_support GTest::gmock GTest::gtest_main)

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${portable})
add_executable(cuda_tests ${sources} toolkit/compiler_test.cpp thrust/selection_test.cpp)
target_compile_definitions(cuda_tests PRIVATE BIRITZ_NVCC_HAS_THRUST=$<BOOL:${BIRITZ_NVCC_HAS_THRUST}>)
# From CUDA 13 on, Thrust has a folder of its own.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE thrust_folders)
target_include_directories(cuda_tests SYSTEM PRIVATE ${thrust_folders})
target_include_directories(cuda_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_tests PRIVATE cuda_portable_tests biritz_emulator biritz_solvers)
gtest_discover_tests(cuda_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS cuda)

add_executable(gpu_tests card/full_size_test.cpp)
target_link_libraries(gpu_tests PRIVATE cuda_portable_tests)
add_test(NAME cuda.on_a_real_card COMMAND gpu_tests)
set_tests_properties(cuda.on_a_real_card PROPERTIES
  LABELS cuda SKIP_REGULAR_EXPRESSION "PASSED +. 0 tests")

biritz_add_pytests(cuda ENVIRONMENT
  BIRITZ_TOOLKIT=${CUDAToolkit_BIN_DIR}/.. BIRITZ_TOOLKIT_LIBRARIES=${CUDAToolkit_LIBRARY_DIR})

# Takes minutes, so it is built and run only on request.
add_executable(cuda_cells EXCLUDE_FROM_ALL toolkit/cells.cpp toolkit/recorded_step.cpp)
target_compile_definitions(cuda_cells PRIVATE BIRITZ_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(cuda_cells PRIVATE biritz_solvers biritz_test_support biritz_emulator fmt::fmt
                      nlohmann_json::nlohmann_json)
