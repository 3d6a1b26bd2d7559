#include "tests/protocol/recording_transcript.h"

#include <criterion/criterion.h>

enum { EXCHANGES = 4, ANY = 1 << 30 };

#define BYTES(literal) literal, sizeof(literal) - 1
#define HEADER "{\"format\":\"parapet-recording\",\"version\":1}\n"
#define REPLY "{\"type\":\"left\",\"room\":\"a\"}\n"

static const struct {
    const char *bytes;
    size_t size;
} messages[EXCHANGES] = {
    {BYTES("{\"towers\":[],\"critters\":[]}")},
    {BYTES("{\r\n  \"critters\": []\n}")},
    {BYTES("{\"packed\":{\"count\":1,\"columns\":[\"x\",\"y\"]}}\n\0\n\0\0\n\n\r\0")},
    {BYTES("{\"type\":\"leave\",\"room\":\"a\"}")},
};

typedef struct sample {
    parapet_buffer file;
    size_t record_ends[EXCHANGES + 2];
} sample;

/* A frame for each record, if it is compressed. */
static sample make_sample(bool compressed) {
    sample made = {0};
    parapet_buffer staged = {0}, *text = compressed ? &staged : &made.file;
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    for (unsigned i = 0; i < EXCHANGES + 2; i++) {
        if (i == 0)
            cr_assert(parapet_recording_put_header(text, "a test", 0));
        else if (i > EXCHANGES)
            cr_assert(parapet_recording_put_end(text, EXCHANGES, true, "all \"done\""));
        else
            cr_assert(parapet_recording_put_exchange(
                text, &(parapet_exchange){i - 1, 1000UL * i, messages[i - 1].bytes, REPLY,
                                          messages[i - 1].size, strlen(REPLY)}));
        cr_assert(!compressed || parapet_recording_seal(compressor, text, &made.file));
        made.record_ends[i] = made.file.size;
    }
    ZSTD_freeCCtx(compressor);
    parapet_buffer_release(&staged);
    return made;
}

static void assert_starts_the_sample(const transcript *read) {
    size_t at = 0;
    for (uint64_t i = 0; i < read->exchanges; i++) {
        cr_assert_arr_eq(read->text + at, messages[i].bytes, messages[i].size);
        cr_assert_arr_eq(read->text + at + messages[i].size, REPLY, strlen(REPLY));
        at += messages[i].size + strlen(REPLY);
    }
    cr_assert_eq(read->size, at);
}

static void assert_unreadable(const char *bytes, size_t size, const char *cause) {
    transcript read = transcribe(bytes, size, ANY);
    cr_assert_eq(read.ending, PARAPET_RECORDING_UNREADABLE, "%s", read.info.note);
    cr_assert(strstr(read.info.note, cause), "%s", read.info.note);
}

Test(recording, reads_back_however_the_bytes_come) {
    for (int variant = 0; variant < 4; variant++) {
        sample made = make_sample(variant & 1);
        transcript read = transcribe(made.file.data, made.file.size, variant & 2 ? 1 : ANY);
        cr_assert(read.ending == PARAPET_RECORDING_END && read.info.complete, "%s", read.info.note);
        cr_assert_str_eq(read.info.note, "all \"done\"");
        cr_assert(read.exchanges == EXCHANGES && read.last_at_us == 1000UL * EXCHANGES);
        assert_starts_the_sample(&read);
        parapet_buffer_release(&made.file);
    }
}

Test(recording, cut_at_any_byte_says_so_and_keeps_every_whole_record) {
    for (int compressed = 0; compressed < 2; compressed++) {
        sample made = make_sample(compressed);
        for (size_t size = 0; size < made.file.size; size++) {
            transcript read = transcribe(made.file.data, size, ANY);
            cr_assert_eq(read.ending, PARAPET_RECORDING_CUT, "at %zu: %s", size, read.info.note);
            cr_assert(!read.info.complete);
            cr_assert(read.exchanges == EXCHANGES || size < made.record_ends[read.exchanges + 1]);
            assert_starts_the_sample(&read);
        }
        parapet_buffer_release(&made.file);
    }
}

Test(recording, a_flipped_bit_before_the_last_frame_is_damage_or_changes_nothing) {
    sample made = make_sample(true);
    for (size_t bit = 8; bit < 8 * made.record_ends[EXCHANGES]; bit++) {
        made.file.data[bit / 8] ^= (char)(1 << bit % 8);
        transcript read = transcribe(made.file.data, made.file.size, ANY);
        made.file.data[bit / 8] ^= (char)(1 << bit % 8);
        if (read.ending == PARAPET_RECORDING_UNREADABLE)
            continue;
        cr_assert(read.ending == PARAPET_RECORDING_END && read.exchanges == EXCHANGES,
                  "bit %zu: %s", bit, read.info.note);
        assert_starts_the_sample(&read);
    }
    parapet_buffer_release(&made.file);
}

Test(recording, a_missing_frame_is_damage) {
    for (unsigned gone = 1; gone <= EXCHANGES; gone++) {
        sample made = make_sample(true);
        size_t from = made.record_ends[gone - 1], to = made.record_ends[gone];
        memmove(made.file.data + from, made.file.data + to, made.file.size - to);
        assert_unreadable(made.file.data, made.file.size - (to - from), "damaged at exchange");
        parapet_buffer_release(&made.file);
    }
}

Test(recording, what_cannot_be_read_gets_its_cause) {
    assert_unreadable(BYTES("{\"format\": \"parapet-recording\", \"version\": 2}\n"), "version 2");
    assert_unreadable(BYTES("{\"format\":\"parapet-recording\"}\n"), "header");
    assert_unreadable(BYTES(HEADER "{\"critters\":[]}\n"), "expected the line that opens");
    assert_unreadable(BYTES(HEADER "{\"exchange\":0,\"at_us\":0,\"bytes\":9007199254740992}\n"),
                      "--max-message-bytes");
    assert_unreadable(BYTES(HEADER "{\"exchange\":0,\"at_us\":0,\"bytes\":1}\n{\"a\":1}\n" REPLY),
                      "not the length");
    assert_unreadable(BYTES(HEADER "{\"exchange\":0,\"at_us\":0,\"bytes\":999}\n{}\n" REPLY
                                   "{\"end\":\"\",\"exchanges\":1}\n"),
                      "runs over");
    assert_unreadable(BYTES(HEADER "{\"end\":\"\",\"exchanges\":0}\n" HEADER), "follows the end");
}

Test(recording, keys_that_a_later_release_adds_are_skipped) {
    transcript read =
        transcribe(BYTES(HEADER "{\"exchange\":0,\"new\":[1],\"at_us\":0,\"bytes\":2}\n{}\n" REPLY
                                "{\"end\":\"x\",\"exchanges\":1,\"new\":{}}\n"),
                   ANY);
    cr_assert(read.ending == PARAPET_RECORDING_END && read.exchanges == 1 && !read.info.complete);
}

Test(recording, input_with_no_header_comes_through_as_it_is) {
    static const char ticks[] = "\xEF\xBB\xBF{\"format\":1,\"critters\":[]}\n{\"critters\":";
    transcript read = transcribe(BYTES(ticks), 3);
    cr_assert(read.ending == PARAPET_RECORDING_END && !read.info.has_header);
    cr_assert_str_eq(read.text, ticks);
}

Test(recording, a_token_in_a_tick_is_blanked) {
    static const char message[] =
        "{\"TOKEN\" : \"se\\\"cret\",\"room\":\"token\",\"authToken\":\"b\"}";
    static const char written[] =
        "{\"TOKEN\" : \"\"        ,\"room\":\"token\",\"authToken\":\"\" }";
    parapet_buffer text = {0};
    cr_assert(parapet_recording_put_exchange(
        &text, &(parapet_exchange){0, 0, message, REPLY, strlen(message), strlen(REPLY)}));
    cr_assert(memmem(text.data, text.size, BYTES(written)));
    parapet_buffer_release(&text);
}
