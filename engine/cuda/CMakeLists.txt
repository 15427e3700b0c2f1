target_sources(biritz_engine PRIVATE absent.cpp)
