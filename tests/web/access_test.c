/* Origins, hosts and tokens, as text. */
#include "server/web/access.h"

#include <criterion/criterion.h>

#define HERE "127.0.0.1:7421"

Test(access, a_program_or_the_servers_own_page_needs_no_listing) {
    cr_assert(parapet_origin_is_allowed(NULL, "", HERE));
    cr_assert(parapet_origin_is_allowed(NULL, "http://" HERE, HERE));
    cr_assert_not(parapet_origin_is_allowed(NULL, "http://127.0.0.1:8080", HERE));
    cr_assert_not(parapet_origin_is_allowed(NULL, "null", HERE));
    cr_assert_not(parapet_origin_is_allowed(NULL, "null", ""));
}

Test(access, an_origin_is_taken_as_people_paste_it_and_matched_whole) {
    parapet_buffer list = {0};
    cr_assert_null(parapet_origins_add(&list, "HTTPS://Game.example:443/"));
    cr_assert_null(parapet_origins_add(&list, " http://a.example:80, http://localhost:8080,null"));
    const char *allowed[] = {"https://game.example", "http://a.example", "http://localhost:8080",
                             "null"};
    const char *refused[] = {"http://game.example", "https://game.example.test",
                             "https://game.exampl", "http://localhost:80"};
    for (int i = 0; i < 4; i++) {
        cr_assert(parapet_origin_is_allowed(list.data, allowed[i], HERE), "%s", allowed[i]);
        cr_assert_not(parapet_origin_is_allowed(list.data, refused[i], HERE), "%s", refused[i]);
    }
    parapet_buffer_release(&list);
}

Test(access, what_could_never_match_is_refused_as_an_origin) {
    const char *mistakes[] = {"", "game.example", "https://", "https://game.example/play",
                              "https://*.example"};
    parapet_buffer list = {0};
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        cr_assert_not_null(parapet_origins_add(&list, mistakes[i]), "%s", mistakes[i]);
    cr_assert_eq(list.size, 0);
}

Test(access, a_host_is_loopback_or_that_of_a_named_origin) {
    const char *allowed[] = {"", HERE, "127.8.0.1", "LocalHost:1", "[::1]:7421", "game.example:80"};
    const char *refused[] = {"other.example",
                             "127.0.0.1.example",
                             "localhost.example:7421",
                             "192.0.2.1:7421",
                             ":7421",
                             "*"};
    for (int i = 0; i < 6; i++) {
        cr_assert(parapet_host_is_allowed("* https://game.example ", allowed[i]), "%s", allowed[i]);
        cr_assert_not(parapet_host_is_allowed("* https://game.example ", refused[i]), "%s",
                      refused[i]);
    }
    cr_assert(parapet_origin_is_allowed("* ", "https://other.example", HERE));
}

Test(access, only_the_whole_token_is_a_bearers) {
    cr_assert(parapet_is_bearer_of("crown", "Bearer crown"));
    cr_assert(parapet_is_bearer_of("crown", "bearer  crown"));
    const char *wrong[] = {"", "crown", "Bearer ", "Bearer crow", "Bearer crowncrown"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_assert_not(parapet_is_bearer_of("crown", wrong[i]), "%s", wrong[i]);
}
