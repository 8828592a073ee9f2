find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

file(GLOB SOURCES CONFIGURE_DEPENDS support/*.cpp formats/*.cpp symbolizer/*.cpp converter/*.cpp)
add_executable(tconv_tests ${SOURCES})
group_sources_by_folder(tconv_tests)
target_include_directories(tconv_tests PRIVATE .)
target_compile_options(tconv_tests PRIVATE -O0)  # Optimising tests only slows the build.
find_file(HOST_LIBC libc.so.6 PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
target_compile_definitions(tconv_tests PRIVATE
  TCONV_SAMPLES="${PROJECT_SOURCE_DIR}/samples" TCONV_LIBC="${HOST_LIBC}")
target_link_libraries(tconv_tests PRIVATE
  tconv_converter tconv_llvm GTest::gmock_main PkgConfig::deflate PkgConfig::zstd)
gtest_discover_tests(tconv_tests DISCOVERY_MODE PRE_TEST)

# These run the program itself, with real compilers and real viewers.
file(GLOB SCRIPTS CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(SCRIPT IN LISTS SCRIPTS)
  get_filename_component(NAME ${SCRIPT} NAME_WE)
  add_test(NAME end_to_end.${NAME} COMMAND Python3::Interpreter -B -m unittest -v ${NAME}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
  set_tests_properties(end_to_end.${NAME} PROPERTIES ENVIRONMENT TCONV=$<TARGET_FILE:tconv>)
endforeach()
