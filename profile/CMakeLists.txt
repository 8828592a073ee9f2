file(GLOB SOURCES CONFIGURE_DEPENDS *.cpp)
add_library(tconv_profile STATIC ${SOURCES})
target_link_libraries(tconv_profile PUBLIC tconv_base)
set_target_properties(tconv_profile PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
