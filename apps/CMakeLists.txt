find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(BIRITZ_FONT DejaVuSans.ttf
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF
  PATHS /usr REQUIRED)
find_file(BIRITZ_FONT_LICENCE NAMES copyright LICENSE
  PATHS /usr/share/doc/fonts-dejavu-core /usr/share/licenses/dejavu-sans-fonts /usr/share/licenses/ttf-dejavu
  NO_DEFAULT_PATH)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS library/*.cpp)
file(GLOB_RECURSE commands CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER commands EXCLUDE REGEX "/cli/(biritz|reproduce).cpp$")

# What the commands are made of. Its tests need no more, which shortens the sanitizers' build.
add_library(biritz_apps STATIC ${sources})
target_include_directories(biritz_apps SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(biritz_apps
  PUBLIC biritz_solvers
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PNG::PNG)
biritz_embed_files(biritz_apps fonts FILES ${BIRITZ_FONT})
biritz_embed_files(biritz_apps styles FILES library/html/report.css)
target_compile_definitions(biritz_apps PUBLIC BIRITZ_VERSION="${PROJECT_VERSION}")

add_library(biritz_commands STATIC ${commands})
target_link_libraries(biritz_commands
  PUBLIC biritz_apps
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::OpenBLAS)
# CLI11 runs once, and optimising it would be the slowest step of the build.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

set(examples example1.json example2.json example3.json example4.json)
list(TRANSFORM examples PREPEND ${PROJECT_SOURCE_DIR}/examples/)
biritz_embed_files(biritz_commands examples FILES ${examples})

add_executable(biritz_cli cli/biritz.cpp)
set_target_properties(biritz_cli PROPERTIES OUTPUT_NAME biritz)
target_link_libraries(biritz_cli PRIVATE biritz_commands)

add_executable(reproduce cli/reproduce.cpp)
target_link_libraries(reproduce PRIVATE biritz_commands)

install(TARGETS biritz_cli)
# The font's licence asks that its notice go with every copy.
if(BIRITZ_FONT_LICENCE)
  install(FILES ${BIRITZ_FONT_LICENCE} TYPE DOC RENAME DejaVu-licence.txt)
endif()
