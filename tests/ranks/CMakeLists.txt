find_program(BIRITZ_MPIRUN NAMES mpirun.openmpi mpirun)
if(NOT BIRITZ_MPIRUN)
  message(STATUS "The tests of several ranks are left out, as there is no mpirun")
  return()
endif()

# For a container's root on a busy machine. All messages go through shared memory.
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  BIRITZ_MPIRUN=${BIRITZ_MPIRUN})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ranks_tests ${sources})
target_link_libraries(ranks_tests PRIVATE biritz_test_support biritz_emulator GTest::gtest_main)
add_test(NAME ranks.engine COMMAND ${BIRITZ_MPIRUN} -n 2 $<TARGET_FILE:ranks_tests>)
set_tests_properties(ranks.engine PROPERTIES LABELS ranks TIMEOUT 600)
biritz_add_pytests(ranks)

get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT ${environment})
