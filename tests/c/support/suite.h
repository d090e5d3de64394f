/* cmocka, with the headers that it needs first. */
#ifndef SUITE_H
#define SUITE_H

#include "support/process.h"
#include "support/require.h"
#include "support/sets.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_status(call, expected)                                                              \
    assert_string_equal(zset_strerror(call), zset_strerror(expected))
#define assert_ok(call) assert_status(call, ZSET_OK)

static inline void assert_system_error(zset_status status, int error) {
    assert_int_equal(errno, error);
    assert_status(status, ZSET_SYSTEM);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

#endif
