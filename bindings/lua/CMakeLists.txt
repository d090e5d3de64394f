set(ZSET_LUA_VERSION 5.4 CACHE STRING "The Lua to build for: 5.4, 5.5, or 5.1 for LuaJIT")

string(REPLACE "." "" undotted ${ZSET_LUA_VERSION})
set(folders lua${ZSET_LUA_VERSION} lua${undotted} lua-${ZSET_LUA_VERSION})
if(ZSET_LUA_VERSION VERSION_EQUAL 5.1)
  set(folders luajit-2.1)
endif()
find_path(ZSET_LUA_INCLUDE_DIR lauxlib.h PATH_SUFFIXES ${folders} DOC "The folder of lua.h")
if(NOT ZSET_LUA_INCLUDE_DIR)
  message(WARNING "No Lua ${ZSET_LUA_VERSION} headers, so no Lua module. "
    "Set ZSET_LUA_INCLUDE_DIR, or -DZSET_LUA=OFF for the C library alone.")
  return()
endif()

# The host supplies Lua's own symbols.
add_library(zset_lua MODULE zset_lua.c)
target_include_directories(zset_lua SYSTEM PRIVATE ${ZSET_LUA_INCLUDE_DIR})
target_compile_options(zset_lua PRIVATE -fno-plt)
target_link_libraries(zset_lua PRIVATE zset m)

set(module_dir lib/lua/${ZSET_LUA_VERSION})
file(RELATIVE_PATH module_to_library ${CMAKE_INSTALL_PREFIX}/${module_dir} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(zset_lua PROPERTIES
  PREFIX "" OUTPUT_NAME zset C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/${module_to_library}")
install(TARGETS zset_lua DESTINATION ${module_dir})
