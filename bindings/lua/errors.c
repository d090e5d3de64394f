/* Error messages: libzset names the cause, and the binding adds the remedy in Lua's words. */
#include <errno.h>
#include <stdarg.h>

#include "binding.h"

static _Noreturn void raise_message(lua_State *L, const char *subject, const char *message) {
    luaL_error(L, "zset: %s%s%s", subject ? subject : "", subject ? ": " : "", message);
    __builtin_unreachable();
}

void raise_error(lua_State *L, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *message = lua_pushvfstring(L, format, values);
    va_end(values);
    raise_message(L, NULL, message);
}

void raise_about(lua_State *L, const char *subject, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *message = lua_pushvfstring(L, format, values);
    va_end(values);
    raise_message(L, subject, message);
}

static const char *remedy_for(zset_status status) {
    switch (status) {
    case ZSET_INEXACT: return ": make the set with scores = \"integer\"";
    case ZSET_NOT_WHOLE: return ": round the value, or make the set with scores = \"float\"";
    case ZSET_LEX_ARRIVAL_TIES: return ": make the set with ties = \"member\"";
    case ZSET_CURSOR_DIRECTION: return ": pass the same reverse option for every page";
    case ZSET_NOT_A_PLACE: return ": add places with geo_add";
    case ZSET_NO_PAYLOADS: return ": make the set with payloads = \"string\"";
    case ZSET_NO_EXPIRY: return ": make the set with ttl = seconds, or ttl = math.huge";
    default: return "";
    }
}

void raise_status(lua_State *L, const char *subject, zset_status status) {
    const char *cause = status == ZSET_SYSTEM ? strerror(errno) : zset_strerror(status);
    raise_about(L, subject, "%s%s", cause, remedy_for(status));
}

void raise_not_open(lua_State *L, const char *subject, int index) {
    if (to_box(L, index)) raise_about(L, subject, "attempt to use a closed set");
    raise_about(L, subject, "expected a set, not %s%s", luaL_typename(L, index),
                index == 1 ? " (call a method with ':')" : "");
}

const char *element_name(lua_State *L, const char *array, size_t i) {
    return lua_pushfstring(L, "%s[%d]", array, (int)i + 1);
}
