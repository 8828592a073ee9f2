# The package is laid out in python/tconv of the build tree, from where tconv-fleet and the tests take it.
set(PACKAGE ${CMAKE_CURRENT_BINARY_DIR}/tconv)

file(GLOB SOURCES CONFIGURE_DEPENDS core/*.cpp)
Python3_add_library(tconv_python MODULE WITH_SOABI ${SOURCES})
set_target_properties(tconv_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PACKAGE} UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(tconv_python PRIVATE tconv_commands pybind11::headers Boost::program_options)
target_compile_options(tconv_python PRIVATE -Os)  # It only passes calls on, and builds twice as fast.
target_link_options(tconv_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(tconv_python tconv_decoder)

file(GLOB PARTS CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tconv tconv/[a-z]* tconv/_*.py*)
file(MAKE_DIRECTORY ${PACKAGE})
foreach(PART IN LISTS PARTS)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tconv/${PART} ${PACKAGE}/${PART} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../libtconv_decoder.so ${PACKAGE}/libtconv_decoder.so SYMBOLIC)
configure_file(tconv-fleet.in ${PROJECT_BINARY_DIR}/tconv-fleet @ONLY)

# For setup.py, which adds the package's other files.
install(TARGETS tconv_python tconv_decoder DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
