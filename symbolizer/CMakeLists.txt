file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
list(FILTER SOURCES EXCLUDE REGEX "/llvm_decoder/")
add_library(tconv_symbolizer STATIC ${SOURCES})
group_sources_by_folder(tconv_symbolizer)
target_include_directories(tconv_symbolizer PUBLIC .)
target_link_libraries(tconv_symbolizer
  PUBLIC tconv_formats
  PRIVATE tconv_llvm PkgConfig::deflate PkgConfig::zstd ${CMAKE_DL_LIBS})
# Each architecture uses the same names for its parts.
file(GLOB ARCHITECTURES arch/*.cpp)
set_source_files_properties(${ARCHITECTURES} PROPERTIES UNITY_GROUP "" SKIP_UNITY_BUILD_INCLUSION ON)

# Only `tconv annotate` loads it.
add_library(tconv_decoder MODULE llvm_decoder/llvm_decoder.cpp)
set_target_properties(tconv_decoder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(tconv_decoder PRIVATE .)
target_link_libraries(tconv_decoder PRIVATE tconv_base tconv_llvm_decoders)
target_link_options(tconv_decoder PRIVATE LINKER:--exclude-libs,ALL)
