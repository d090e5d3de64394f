# A project that uses libzset: from its source if ZSET_SOURCE is set, or else as installed.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C)

if(ZSET_SOURCE)
  add_compile_options(-ffast-math) # as games do; the library must turn it off for itself
  include(FetchContent)
  FetchContent_Declare(zset SOURCE_DIR ${ZSET_SOURCE})
  FetchContent_MakeAvailable(zset)
  if(TARGET zset_lua OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "libzset built a binding, or chose the build type, for its parent")
  endif()
else()
  find_package(zset 1.0 REQUIRED)
endif()

add_executable(shared ../../examples/top_three.c)
target_link_libraries(shared PRIVATE zset::zset)

add_executable(static ../../examples/top_three.c)
target_link_libraries(static PRIVATE zset::zset_static)
install(TARGETS static)
