file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
list(FILTER SOURCES EXCLUDE REGEX "/cli/main.cpp$")
add_library(tconv_converter STATIC ${SOURCES})
target_include_directories(tconv_converter PUBLIC .)
target_link_libraries(tconv_converter PUBLIC tconv_symbolizer PRIVATE Boost::program_options)
set_source_files_properties(cli/commands.cpp PROPERTIES
  COMPILE_DEFINITIONS TCONV_VERSION="${PROJECT_VERSION}")

add_executable(tconv cli/main.cpp)
target_link_libraries(tconv PRIVATE tconv_converter)
