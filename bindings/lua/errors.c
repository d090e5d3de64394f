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
    case ZSET_LOCKED: return ": close that set first, or read the file with zset.load";
    default: return "";
    }
}

typedef struct {
    char text[512];
} description;

/* It reads errno, so nothing may allocate between the library call and this. */
static const char *describe(zset_status status, description *buffer) {
    if (status == ZSET_SYSTEM) return strerror(errno);
    bool has_errno = status == ZSET_FILE_FAILED;
    snprintf(buffer->text, sizeof buffer->text, "%s%s%s", zset_strerror(status),
             has_errno ? ": " : "", has_errno ? strerror(errno) : remedy_for(status));
    return buffer->text;
}

void raise_status(lua_State *L, const char *subject, zset_status status) {
    description buffer;
    raise_message(L, subject, describe(status, &buffer));
}

const char *copy_path(const zset *set, path_copy *copy) {
    const char *path = zset_path(set);
    if (!path) return NULL;
    snprintf(copy->text, sizeof copy->text, "%s", path);
    return copy->text;
}

void raise_write_error(lua_State *L, const set_box *box, zset_status status) {
    path_copy path;
    bool is_about_file =
        status == ZSET_SYSTEM || status == ZSET_FILE_FAILED || status == ZSET_FORKED;
    raise_status(L, is_about_file ? copy_path(box->set, &path) : NULL, status);
}

void warn_of_failure(const module_state *state, const char *action, const char *path,
                     zset_status status) {
    if (status == ZSET_OK || status == ZSET_FORKED) return; /* the parent process will know */
    description buffer;
    char message[sizeof(path_copy) + sizeof buffer];
    snprintf(message, sizeof message, "zset: could not %s %s: %s", action, path,
             describe(status, &buffer));
    emit_warning(state->thread, message);
}

void raise_not_open(lua_State *L, const char *subject, int index) {
    if (to_box(L, index)) raise_about(L, subject, "attempt to use a closed set");
    raise_about(L, subject, "expected a set, not %s%s", luaL_typename(L, index),
                index == 1 ? " (call a method with ':')" : "");
}

const char *element_name(lua_State *L, const char *array, size_t i) {
    return lua_pushfstring(L, "%s[%d]", array, (int)i + 1);
}
