cmake_minimum_required(VERSION 3.25)
project(tconv VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "turns profiler captures into profiles that people can read")

option(TCONV_BUILD_TESTS "Build the tests" ON)
set(TCONV_BUILD_PYTHON AUTO CACHE STRING "Build the Python package and tconv-fleet: ON, OFF or AUTO")
option(TCONV_INSTALL_PERF_TO_PROFILE "Install tconv under the name that pprof runs, too" ON)
option(TCONV_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one file, which is much quicker" ON)
set(TCONV_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The same objects serve the program and the shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TCONV_WARNINGS_AS_ERRORS})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers
                    -Wno-psabi -ffunction-sections -fdata-sections)
# Fused operations would round differently on some hosts, and so change an output.
add_compile_options(-ffp-contract=off)
# LLVM's targets name libraries that we never call, and loading those would double start-up time.
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
# The cache knows by it which build of tconv wrote an entry.
add_link_options(LINKER:--build-id)
if(TCONV_SANITIZERS)
  add_compile_options(-fsanitize=${TCONV_SANITIZERS} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TCONV_SANITIZERS})
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld HAVE_LLD)
if(HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()

find_package(Threads REQUIRED)
# One shared library fewer to load at start-up, and to put in the tarball.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(Protobuf REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# Only its header: the library is loaded when --debuginfod asks for it.
find_path(DEBUGINFOD_INCLUDE_DIR elfutils/debuginfod.h REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# The presets compile each folder as one unit. Headers and templates are then worked through once,
# which makes a build, and clang-tidy, several times as fast.
function(group_sources_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# From the bottom up. Each links only to those before it.
add_subdirectory(base)
add_subdirectory(profile)
add_subdirectory(formats)
add_subdirectory(symbolizer)
add_subdirectory(converter)
add_subdirectory(library)
add_subdirectory(cli)
include(python/find_python.cmake)
if(TCONV_HAS_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(packaging)

if(TCONV_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
