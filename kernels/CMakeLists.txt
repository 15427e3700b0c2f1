file(GLOB sources CONFIGURE_DEPENDS cpu/*.cpp)
biritz_add_library(kernels ${sources})
target_link_libraries(biritz_kernels PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
# ISO mode would forbid fused multiply-adds in the layer rules, and errno would keep sqrt scalar.
target_compile_options(biritz_kernels PRIVATE $<$<CONFIG:Release,>:-O3> $<$<CONFIG:Sanitize>:-O1>
                                              -ffp-contract=fast
                                              -fno-math-errno -fno-trapping-math)
# AVX-512, AVX2 and NEON are worth a copy of the kernels. Scalable vectors cannot be array elements.
target_compile_definitions(
  biritz_kernels
  PRIVATE "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
