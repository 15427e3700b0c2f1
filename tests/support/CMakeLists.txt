file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(biritz_test_support STATIC ${sources})
target_link_libraries(biritz_test_support PUBLIC biritz_engine)
