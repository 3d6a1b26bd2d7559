/* Tells which known segment follows each comma of a batch. The bytes around the commas are turned
 * so that a vector holds the same byte of many segments, and one comparison then tries a byte of a
 * known text on them all. No branch depends on the bytes. This is part of the matcher. */
#ifndef PARAPET_PROTOCOL_READ_SIEVE_H
#define PARAPET_PROTOCOL_READ_SIEVE_H

#include "protocol/read/column.h"

enum { BATCH_VECTORS = 4, BATCH_COMMAS = BATCH_VECTORS * VECTOR_BYTES };
enum { WINDOW_BYTES_MAX = PARAPET_SEGMENT_TAIL_BYTES_MAX + 1 + PARAPET_SEGMENT_HEAD_BYTES_MAX };
_Static_assert(WINDOW_BYTES_MAX % sizeof(piece) == 0, "a window is made of whole pieces");

typedef int8_t batch_bytes[BATCH_COMMAS];
typedef int8_t loose_lanes __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

/* The pieces at every sixteenth comma, side by side. */
static inline lanes_i8 load_pieces(const char *text, const int32_t *commas) {
#if VECTOR_BYTES == 64
    __m512i pieces = _mm512_castsi128_si512((__m128i)load_piece(text + commas[0]));
    pieces = _mm512_inserti32x4(pieces, (__m128i)load_piece(text + commas[16]), 1);
    pieces = _mm512_inserti32x4(pieces, (__m128i)load_piece(text + commas[32]), 2);
    return (lanes_i8)_mm512_inserti32x4(pieces, (__m128i)load_piece(text + commas[48]), 3);
#elif VECTOR_BYTES == 32
    return (lanes_i8)_mm256_set_m128i((__m128i)load_piece(text + commas[16]),
                                      (__m128i)load_piece(text + commas[0]));
#else
    return load_piece(text + commas[0]);
#endif
}

/* Within each piece, takes bytes from the low or the high halves of the two in turn. */
static inline lanes_i8 interleave(lanes_i8 even, lanes_i8 odd, bool is_high) {
#ifdef X86
    return (lanes_i8)(is_high ? X86(unpackhi_epi8, even, odd) : X86(unpacklo_epi8, even, odd));
#else
    lanes_i8 both;
    for (int i = 0; i < 16; i++)
        both[i] = (i % 2 ? odd : even)[8 * is_high + i / 2];
    return both;
#endif
}

/* Sets window[byte][comma] to text[commas[comma] + byte], for the bytes of one piece. Four perfect
 * shuffles transpose a square of sixteen. */
__attribute__((noinline)) static void turn_pieces(const char *text, const int32_t *commas,
                                                  batch_bytes *window) {
    for (size_t at = 0; at < BATCH_COMMAS; at += VECTOR_BYTES) {
        lanes_i8 rounds[5][16];
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            rounds[0][i] = load_pieces(text, commas + at + i);
#pragma GCC unroll 64
        for (int step = 0; step < 4 * 16; step++) {
            const lanes_i8 *from = &rounds[step / 16][step % 16 / 2];
            rounds[step / 16 + 1][step % 16] = interleave(from[0], from[8], step % 2);
        }
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            *(loose_lanes *)&window[i][at] = rounds[4][i];
    }
}

/* A lane is 0 while its segment fits. */
typedef struct misfits {
    lanes_i8 vectors[BATCH_VECTORS];
} misfits;

/* `first` is in the window, and `step` leads from each byte's row to the next one's. */
static inline misfits compare_text(misfits so_far, const char *text, size_t size,
                                   const int8_t *first, ptrdiff_t step) {
    for (size_t at = 0; at < size; at++, first += step) {
        for (int i = 0; i < BATCH_VECTORS; i++)
            so_far.vectors[i] |= ((const loose_lanes *)first)[i] ^ (int8_t)text[at];
    }
    return so_far;
}

/* Gives each comma the place in `known` of the greatest text that follows it, or 0. A tail is found
 * before a later comma, so a place means nothing if that one is past the batch. */
__attribute__((noinline)) static void sieve_segments(const parapet_segments *segments,
                                                     const char *text, const int32_t *commas,
                                                     uint8_t *places) {
    _Alignas(lanes) batch_bytes window[WINDOW_BYTES_MAX];
    uint32_t before = segments->tail_size_max;
    for (uint32_t at = 0; at <= before + segments->head_size_max; at += sizeof(piece))
        turn_pieces(text - before + at, commas, window + at);

    const int8_t *at_commas = (const int8_t *)window + (size_t)before * BATCH_COMMAS;
    const parapet_segment *segment = (const parapet_segment *)segments->known.data + 1;
    lanes_i8 found[BATCH_VECTORS] = {0};
    misfits head = {0};
    for (uint32_t place = 1; place < parapet_segments_count(segments); place++, segment++) {
        if (segment->repeats_text)
            continue;
        if (!segment->repeats_head)
            head = compare_text((misfits){0}, segment->text.head, segment->head_size,
                                at_commas + BATCH_COMMAS, BATCH_COMMAS);
        misfits whole =
            compare_text(head, segment->text.tail, segment->tail_size,
                         at_commas - BATCH_COMMAS + parapet_segment_commas(segment), -BATCH_COMMAS);
        for (int i = 0; i < BATCH_VECTORS; i++) {
            lanes_i8 fits = whole.vectors[i] == 0;
            found[i] = (found[i] & ~fits) | (fits & (int8_t)place);
        }
    }
    memcpy(places, found, sizeof found);
}

#endif
