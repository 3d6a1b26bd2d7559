/* JSON's grammar on streams of bits, for the inside of a list. This is part of the skimmer.
 *
 * No check looks ahead, so the text before the first doubtful byte is a valid start. All that is
 * wrong is doubtful, and so is some that is right but rare, such as NaN or deep nesting. */
#ifndef PARAPET_PROTOCOL_READ_GRAMMAR_H
#define PARAPET_PROTOCOL_READ_GRAMMAR_H

#include "protocol/read/bits.h"
#include "protocol/read/skim.h"

enum { CASE_BIT = 0x20, LEVEL_BITS = 3 };
_Static_assert(PARAPET_SKIM_LEVELS == (1 << LEVEL_BITS) - 1, "the levels are counted in bits");

/* What the checks have found in one vector's text. */
typedef struct findings {
    lanes doubtful;
    lanes backslashes, quotes, strings; /* a string has its first quote, but not its last */
    lanes scalars;                      /* the bytes of numbers and bare words */
    lanes commas, colons, openers, closers, braces;
    lanes empty_ends;         /* closers that follow their openers */
    lanes levels[LEVEL_BITS]; /* how many containers a byte is in; a bracket is in its own */
    lanes entities, edges;    /* the openers of entities, and both brackets of their values */
} findings;

typedef struct carries {
    bool had_unusual_text, had_words;
    lanes utf8[6], escapes[7], strings, words[11], numbers[7], order[5], levels[LEVEL_BITS];
    lanes objects[PARAPET_SKIM_LEVELS + 1], keys;
} carries;

#define CHECK __attribute__((always_inline)) static inline

/* A check of what is often absent runs where it is found, and once more to empty its carries. */
CHECK bool is_due(lanes found, bool *was_found) {
    bool is_left = *was_found;
    *was_found = any_lane(found);
    return *was_found || is_left;
}

CHECK lanes digits_in(const planes *text) {
    return like(text, '0', 7) | like(text, '8', 1);
}

CHECK lanes check_utf8(const planes *text, lanes *carry) {
    lanes of_four = like(text, 0xF0, 0x0F), of_three = like(text, 0xE0, 0x1F);
    lanes due = after(of_four, &carry[0]);
    due = after(due | of_three, &carry[1]);
    due = after(due | like(text, 0xC0, 0x3F), &carry[2]);
    /* Four leads allow only the low or only the high second bytes. */
    lanes wants_high = after(is(text, 0xE0) | is(text, 0xF0), &carry[3]);
    lanes wants_low = after(is(text, 0xED) | is(text, 0xF4), &carry[4]);
    lanes is_high = text->bits[5] | (text->bits[4] & after(of_four, &carry[5]));
    return (due ^ like(text, 0x80, 0x3F)) | (wants_high & ~is_high) | (wants_low & is_high) |
           like(text, 0xC0, 1) | (of_four & ~like(text, 0xF0, 3) & ~is(text, 0xF4));
}

/* Returns the bytes that follow an odd number of backslashes. */
CHECK lanes check_escapes(const planes *text, findings *found, lanes *carry) {
    const uint64_t even = EACH_BYTE(0x55);
    lanes runs = found->backslashes, starts = runs & ~after(runs, &carry[0]);
    lanes escaped = (past(starts & even, runs, &carry[1], &found->doubtful) & ~even) |
                    (past(starts & ~even, runs, &carry[2], &found->doubtful) & even);
    lanes allowed = is(text, '"') | is(text, '/') | is(text, 'b') | is(text, 'f') | is(text, 'n') |
                    is(text, 'r') | is(text, 't') | is(text, 'u');
    lanes hex = digits_in(text) | (like(text, '@', CASE_BIT | 7) & ~like(text, '@', CASE_BIT) &
                                   ~like(text, 'g', CASE_BIT));
    lanes due = escaped & is(text, 'u');
    for (int digit = 0; digit < 4; digit++) {
        due = after(due, &carry[3 + digit]);
        found->doubtful |= due & ~hex;
    }
    found->doubtful |= escaped & ~allowed;
    return escaped;
}

CHECK void check_strings(const planes *text, findings *found, carries *carry) {
    found->doubtful = (lanes){0};
    found->backslashes = is(text, '\\');
    found->quotes = is(text, '"');
    if (is_due(found->backslashes | text->bits[7], &carry->had_unusual_text)) {
        found->doubtful = check_utf8(text, carry->utf8);
        found->quotes &= ~check_escapes(text, found, carry->escapes);
    }
    found->strings = between(found->quotes, &carry->strings);
    found->doubtful |= found->strings & like(text, 0, 0x1F);
}

/* Returns the bytes of true, false and null. */
CHECK lanes check_words(const planes *text, findings *found, lanes firsts, lanes *carry) {
    static const char words[][6] = {"true", "false", "null"};
    lanes letters = {0}, lasts = {0};
#pragma GCC unroll 3
    for (int word = 0; word < 3; word++) {
        lanes due = firsts & is(text, words[word][0]);
#pragma GCC unroll 4
        for (size_t i = 1; i < strlen(words[word]); i++) {
            letters |= due;
            due = after(due, carry++);
            found->doubtful |= due & ~is(text, words[word][i]);
        }
        lasts |= due;
    }
    found->doubtful |= after(lasts, carry) & found->scalars;
    return letters | lasts;
}

CHECK lanes check_numbers(const planes *text, lanes numbers, lanes firsts, lanes *carry) {
    lanes digits = numbers & digits_in(text), points = numbers & is(text, '.');
    lanes minuses = numbers & is(text, '-'), signs = minuses | (numbers & is(text, '+'));
    lanes es = numbers & like(text, 'e', CASE_BIT), negatives = minuses & firsts;
    lanes fractions = after(points, &carry[0]), exponents = after(es, &carry[1]);
    lanes after_signs = after(signs, &carry[2]), wholes = firsts | after(negatives, &carry[3]);

    lanes doubtful = numbers & ~(digits | points | signs | es);
    doubtful |= signs & ~(negatives | exponents);
    doubtful |= (fractions | after_signs | (exponents & ~signs)) & ~digits;
    doubtful |= firsts & (points | es);
    doubtful |= after(wholes & is(text, '0'), &carry[4]) & digits;
    lanes second_points = past(fractions, digits, &carry[5], &doubtful) & points;
    lanes sequels = past(exponents, digits | signs, &carry[6], &doubtful) & numbers;
    return doubtful | second_points | sequels;
}

/* Each token by itself, and that values and separators take turns. */
CHECK void check_tokens(const planes *text, findings *found, carries *carry) {
    lanes outside = ~(found->strings | found->quotes);
    lanes spaces = outside & (is(text, ' ') | is(text, '\n') | is(text, '\r') | is(text, '\t'));
    lanes openers = found->openers = outside & like(text, '[', CASE_BIT);
    lanes closers = found->closers = outside & like(text, ']', CASE_BIT);
    found->braces = (openers | closers) & text->bits[5];
    found->commas = outside & is(text, ',');
    found->colons = outside & is(text, ':');
    lanes separators = found->commas | found->colons;
    lanes scalars = found->scalars = outside & ~(spaces | openers | closers | separators);

    lanes after_scalars = after(scalars, &carry->order[0]), firsts = scalars & ~after_scalars;
    lanes numbers = scalars;
    if (is_due(firsts & text->bits[6], &carry->had_words))
        numbers &= ~check_words(text, found, firsts, carry->words);
    found->doubtful |= check_numbers(text, numbers, firsts, carry->numbers);

    lanes ended = after(closers | (found->quotes & ~found->strings), &carry->order[1]) |
                  (after_scalars & ~scalars);
    ended = past(ended, spaces, &carry->order[2], &found->doubtful);
    found->empty_ends = closers & past(after(openers, &carry->order[3]), spaces, &carry->order[4],
                                       &found->doubtful);
    found->doubtful |= ended ^ (separators | (closers & ~found->empty_ends));
}

/* A binary counter, which each bracket moves by one. The list's own end makes it overflow. */
CHECK void count_levels(findings *found, carries *carry) {
    lanes flips = found->openers | found->closers;
#pragma GCC unroll 3
    for (int bit = 0; bit < LEVEL_BITS; bit++) {
        lanes set = any_lane(flips) ? between(flips, &carry->levels[bit]) : carry->levels[bit];
        found->levels[bit] = set ^ (flips & found->closers);
        flips &= set ^ found->openers;
    }
    found->doubtful |= flips;
}

CHECK lanes at_level(const findings *found, int level) {
    lanes same = ~(lanes){0};
    for (int bit = 0; bit < LEVEL_BITS; bit++)
        same &= level >> bit & 1 ? found->levels[bit] : ~found->levels[bit];
    return same;
}

/* That brackets pair up, and that each value has a key if and only if it is in an object. */
CHECK void check_containers(findings *found, carries *carry) {
    lanes brackets = found->openers | found->closers, in_entity = at_level(found, 1);
    lanes doubtful = in_entity & brackets & ~found->braces;
    lanes objects = in_entity, deeper = found->levels[1] | found->levels[2];
#pragma GCC unroll 6
    for (int level = 2; level <= PARAPET_SKIM_LEVELS; level++) {
        if (!any_lane(deeper))
            break;
        lanes here = at_level(found, level);
        objects |= here & between(here & found->braces, &carry->objects[level]);
        deeper &= ~here;
    }
    doubtful |= objects & found->closers & ~in_entity;

    lanes starts = (found->braces & found->openers) | (found->commas & objects);
    lanes keys =
        between(starts | found->colons | (found->braces & found->empty_ends), &carry->keys);
    doubtful |= keys & (found->colons | found->scalars | brackets) & ~starts;
    doubtful |= starts & ~keys;
    doubtful |= keys & in_entity & found->backslashes; /* it might spell "position" */
    found->doubtful |= doubtful;
    found->entities = in_entity & found->openers;
    found->edges = at_level(found, 2) & brackets;
}

#undef CHECK

#endif
