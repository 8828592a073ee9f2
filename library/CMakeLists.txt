add_library(tconv_library SHARED tconv.cpp)
add_library(tconv::tconv ALIAS tconv_library)
target_sources(tconv_library PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/tconv/tconv.h)
target_compile_features(tconv_library PUBLIC cxx_std_17)
target_link_libraries(tconv_library PRIVATE tconv_converter)
target_link_options(tconv_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A field more in one of the header's structs needs a new SOVERSION, and so a new minor version.
set_target_properties(tconv_library PROPERTIES
  OUTPUT_NAME tconv EXPORT_NAME tconv UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
