# Static components: loading the shared LLVM takes ten times as long as all the rest of start-up.
add_library(tconv_llvm INTERFACE)
target_include_directories(tconv_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(tconv_llvm INTERFACE LLVMDebugInfoDWARF LLVMObject LLVMDemangle)
# Debian's LLVM names Z3 by a path that is outside a cross-build's sysroot. Nothing here calls it.
get_target_property(NEEDED LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER NEEDED EXCLUDE REGEX "libz3")
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${NEEDED}")

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
list(FILTER SOURCES EXCLUDE REGEX "/llvm_decoder/")
add_library(tconv_symbolizer STATIC ${SOURCES})
group_sources_by_folder(tconv_symbolizer)
target_include_directories(tconv_symbolizer PUBLIC . PRIVATE ${DEBUGINFOD_INCLUDE_DIR})
target_link_libraries(tconv_symbolizer
  PUBLIC tconv_formats
  PRIVATE tconv_llvm PkgConfig::deflate PkgConfig::zstd ${CMAKE_DL_LIBS})
# Each architecture uses the same names for its parts.
file(GLOB ARCHITECTURES arch/*.cpp)
set_source_files_properties(${ARCHITECTURES} PROPERTIES UNITY_GROUP "" SKIP_UNITY_BUILD_INCLUSION ON)

# For dwarf/leb128_bounds.cpp. The letter is how uint64_t is mangled.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(UINT64 m)
else()
  set(UINT64 y)
endif()
foreach(KIND ULEB128 SLEB128)
  set(SYMBOL _ZNK4llvm13DataExtractor10get${KIND}EP${UINT64}PNS_5ErrorE)
  target_compile_definitions(tconv_symbolizer PRIVATE TCONV_GET_${KIND}="${SYMBOL}")
  target_link_options(tconv_symbolizer INTERFACE LINKER:--wrap=${SYMBOL},--undefined=__wrap_${SYMBOL})
endforeach()

# Only `tconv annotate` loads it.
add_library(tconv_decoder MODULE llvm_decoder/llvm_decoder.cpp)
set_target_properties(tconv_decoder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(tconv_decoder PRIVATE .)
target_include_directories(tconv_decoder SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(tconv_decoder PRIVATE tconv_base)
foreach(TARGET AArch64 ARM Mips PowerPC RISCV SystemZ X86)
  target_link_libraries(tconv_decoder PRIVATE LLVM${TARGET}Disassembler LLVM${TARGET}Desc)
endforeach()
target_link_options(tconv_decoder PRIVATE LINKER:--exclude-libs,ALL)
