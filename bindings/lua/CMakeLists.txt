set(ZSET_LUA_VERSION 5.4 CACHE STRING "The Lua to build for: 5.3, 5.4, 5.5, or 5.1 for LuaJIT")
set(ZSET_LUA_INCLUDE_DIR "" CACHE PATH "The folder of lua.h, if it is in an unusual place")

string(REPLACE "." "" undotted ${ZSET_LUA_VERSION})
string(REPLACE "5." "" minor ${ZSET_LUA_VERSION})
set(folders lua${ZSET_LUA_VERSION} lua${undotted} lua-${ZSET_LUA_VERSION})
if(ZSET_LUA_VERSION VERSION_EQUAL 5.1)
  set(folders luajit-2.1)
endif()

# Sets `result` to whether the folder has the headers of ZSET_LUA_VERSION.
function(has_lua_headers result folder)
  set(version_line "")
  if(EXISTS "${folder}/lua.h")
    file(STRINGS "${folder}/lua.h" version_line
      REGEX "^#define LUA_VERSION_(NUM[ \t]+50|MINOR_N[ \t]+)${minor}")
  endif()
  string(COMPARE NOTEQUAL "${version_line}" "" matches)
  set(${result} ${matches} PARENT_SCOPE)
endfunction()

# What is found is not cached, so that it follows a change of ZSET_LUA_VERSION.
has_lua_headers(found "${ZSET_LUA_INCLUDE_DIR}")
if(found)
  set(zset_lua_headers ${ZSET_LUA_INCLUDE_DIR})
else()
  find_path(zset_lua_headers lauxlib.h PATH_SUFFIXES ${folders} NO_CACHE)
  has_lua_headers(found "${zset_lua_headers}")
  if(ZSET_LUA_INCLUDE_DIR)
    set(problem "ZSET_LUA_INCLUDE_DIR (${ZSET_LUA_INCLUDE_DIR}) has no Lua ${ZSET_LUA_VERSION} headers")
    if(NOT found)
      message(FATAL_ERROR "${problem}. Change it, or ZSET_LUA_VERSION.")
    endif()
    message(WARNING "${problem}, so those in ${zset_lua_headers} are used.")
  endif()
endif()
if(NOT found)
  file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/zset.so) # from an earlier version
  message(WARNING "No Lua ${ZSET_LUA_VERSION} headers, so no Lua module. "
    "Set ZSET_LUA_INCLUDE_DIR, or -DZSET_LUA=OFF for the C library alone.")
  return()
endif()

add_library(zset_lua MODULE zset_lua.c)
target_include_directories(zset_lua SYSTEM PRIVATE ${zset_lua_headers})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_compile_options(zset_lua PRIVATE -fno-plt)
endif()

# The host supplies Lua's own symbols. Windows must be told in which DLL, and has no rpath with
# which to find libzset's.
if(WIN32)
  find_library(ZSET_LUA_LIBRARY NAMES lua${undotted} lua${ZSET_LUA_VERSION} lua REQUIRED
    HINTS ${zset_lua_headers} ${zset_lua_headers}/../lib DOC "Lua's DLL, or its import library")
  target_link_libraries(zset_lua PRIVATE zset_static ${ZSET_LUA_LIBRARY})
else()
  target_link_libraries(zset_lua PRIVATE zset m)
endif()
set(origin $ORIGIN)
if(APPLE)
  target_link_options(zset_lua PRIVATE "SHELL:-undefined dynamic_lookup")
  set(origin @loader_path)
endif()

set(module_dir lib/lua/${ZSET_LUA_VERSION})
file(RELATIVE_PATH module_to_library ${CMAKE_INSTALL_PREFIX}/${module_dir} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(zset_lua PROPERTIES
  PREFIX "" OUTPUT_NAME zset C_VISIBILITY_PRESET hidden INSTALL_RPATH "${origin}/${module_to_library}")
if(ZSET_INSTALL)
  install(TARGETS zset_lua DESTINATION ${module_dir})
endif()
