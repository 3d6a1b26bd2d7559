/* Defaults that depend on the machine. */
#include "server/config.h"

#include <criterion/criterion.h>

Test(config, loops_leave_cores_to_games_on_the_same_machine) {
    /* cores, loops on loopback, loops otherwise */
    static const unsigned cases[][3] = {{1, 1, 1}, {2, 2, 2},   {4, 4, 4},
                                        {6, 4, 6}, {16, 8, 16}, {192, 32, 32}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_eq(parapet_default_threads(cases[i][0], true), cases[i][1]);
        cr_assert_eq(parapet_default_threads(cases[i][0], false), cases[i][2]);
    }
}
