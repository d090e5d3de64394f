/* Snapshots. */
#include <errno.h>

#include "input.h"
#include "output.h"

static int set_serialize(lua_State *L) {
    reader from = start_reading(check_set(L, 1));
    check_no_options(L, 2);
    size_t size;
    zset_serialize(from.set, NULL, 0, &size);
    char *bytes = push_scratch(L, size, 1);
    if (!is_unchanged(&from)) return retry_call(L, 1);
    check_status(L, zset_serialize(from.set, bytes, size, &size));
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int module_deserialize(lua_State *L) {
    size_t size;
    check_type(L, 1, LUA_TSTRING, "a snapshot");
    check_no_options(L, 2);
    const char *bytes = lua_tolstring(L, 1, &size);
    set_box *box = push_box(L);
    return open_box(L, box, zset_deserialize(bytes, size, &box->ledger->allocator, &box->set));
}

static void check_file_status(lua_State *L, const char *path, zset_status status) {
    if (status != ZSET_OK)
        raise_error(L, "%s: %s", path,
                    status == ZSET_SYSTEM ? strerror(errno) : zset_strerror(status));
}

static int set_save(lua_State *L) {
    const set_box *box = check_set(L, 1);
    check_no_options(L, 3);
    const char *path = check_text(L, 2, "the path");
    check_file_status(L, path, zset_save(box->set, path));
    lua_pushboolean(L, true);
    return 1;
}

static int module_load(lua_State *L) {
    const char *path = check_text(L, 1, "the path");
    check_no_options(L, 2);
    set_box *box = push_box(L);
    zset_status status = zset_load(path, &box->ledger->allocator, &box->set);
    if (status == ZSET_SYSTEM && errno == ENOENT) {
        lua_pushnil(L);
        lua_pushfstring(L, "%s: %s", path, strerror(ENOENT));
        return 2;
    }
    check_file_status(L, path, status);
    return open_box(L, box, status);
}

INTERNAL const luaL_Reg snapshot_functions[] = {
    {"deserialize", module_deserialize}, {"load", module_load}, {0}};
INTERNAL const luaL_Reg snapshot_methods[] = {
    {"serialize", set_serialize}, {"save", set_save}, {0}};
