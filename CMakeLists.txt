cmake_minimum_required(VERSION 3.21)

file(STRINGS libzset/include/zset.h version_line REGEX "^#define ZSET_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(zset VERSION ${version} DESCRIPTION "Redis's sorted set as a library" LANGUAGES C)

option(ZSET_LUA "Build the Lua module" ${PROJECT_IS_TOP_LEVEL})
option(ZSET_INSTALL "Install the library and the Lua module" ${PROJECT_IS_TOP_LEVEL})
option(ZSET_TESTS "Build the C suite" OFF)
option(ZSET_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes $<$<BOOL:${ZSET_WERROR}>:-Werror>)
include(GNUInstallDirs)

add_subdirectory(libzset)
if(ZSET_LUA)
  add_subdirectory(bindings/lua)
endif()
if(ZSET_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
