find_package(Threads REQUIRED)

# Both libraries are made of one compilation.
add_library(zset_object OBJECT zset.c)
set_target_properties(zset_object PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(zset_object PRIVATE include)
target_compile_options(zset_object PRIVATE -fno-fast-math) # whatever a parent project sets

add_library(zset SHARED $<TARGET_OBJECTS:zset_object>)
add_library(zset_static STATIC $<TARGET_OBJECTS:zset_object>)

foreach(target zset zset_static)
  add_library(zset::${target} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME zset)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PRIVATE m ${CMAKE_THREAD_LIBS_INIT})
endforeach()

set_target_properties(zset PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_compile_options(zset_object PRIVATE -fno-semantic-interposition)
  target_link_options(zset PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/zset.map")
  set_target_properties(zset PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/zset.map)
endif()

if(NOT ZSET_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/zset)
write_basic_package_version_file(zset-config-version.cmake COMPATIBILITY SameMajorVersion)

# zset.pc finds the prefix from its own place, so that `cmake --install --prefix` works.
set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(zset.pc.in zset.pc @ONLY)

install(TARGETS zset zset_static EXPORT zset)
install(EXPORT zset NAMESPACE zset:: FILE zset-config.cmake DESTINATION ${package_dir})
install(FILES include/zset.h TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zset-config-version.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zset.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
