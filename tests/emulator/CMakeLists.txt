find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# Shared, since the kernels that are compiled as the tests run link to it. It runs on fibres, which
# the sanitizers cannot follow.
add_library(biritz_emulated_device SHARED block.cpp instructions.cpp)
target_include_directories(biritz_emulated_device PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(biritz_emulated_device PRIVATE -O2 -fno-sanitize=all -fno-semantic-interposition)
target_link_libraries(biritz_emulated_device PRIVATE Boost::context)

add_library(biritz_emulator STATIC algebra.cpp emulated_runtime.cpp host_compiler.cpp)
target_compile_definitions(biritz_emulator PRIVATE
  BIRITZ_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  BIRITZ_EMULATOR_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
target_link_libraries(biritz_emulator
  PUBLIC biritz_engine biritz_emulated_device
  PRIVATE biritz_subprocess fmt::fmt ${CMAKE_DL_LIBS})
biritz_embed_files(biritz_emulator emulator_headers BASE_DIR ${PROJECT_SOURCE_DIR}
  FILES device.h include/kernels/cuda/hardware.cuh include/kernels/math/portable.h)
