/* Lists the tiles of a region that have some marks, with as few branches as can be. */
#ifndef HPGC_KERNELS_SELECTION_H
#define HPGC_KERNELS_SELECTION_H

#include "kernels/simd.h"
#include "kernels/sweep.h"

enum { EVERY = 0 }; /* in place of marks, to select all tiles */

/* The tiles from `first` on for which `found` has a bit. */
typedef struct bunch {
    uint64_t found;
    int32_t first;
} bunch;

/* Appends a bunch that is not empty. It writes up to 16 tiles too many, to spare branches. */
INLINE int32_t *append(int32_t *list, bunch tiles)
{
#if defined(__AVX512BW__)
    const __m512i steps = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    UNROLLED
    for (int i = 0; i < 64; i += 16) {
        const __mmask16 found = (__mmask16)(tiles.found >> i);
        const __m512i all = _mm512_add_epi32(steps, _mm512_set1_epi32(tiles.first + i));
        _mm512_storeu_si512(list, _mm512_mask_compress_epi32(all, found, all));
        list += __builtin_popcount(found);
    }
    return list;
#else
    int32_t *const end = list + __builtin_popcountll(tiles.found);
    do {
        UNROLLED
        for (int i = 0; i < 8; i++, tiles.found &= tiles.found - 1)
            *list++ = tiles.first + __builtin_ctzll(tiles.found | UINT64_C(1) << 63);
    } while (tiles.found);
    return end;
#endif
}

/* The 64 tiles from `at` on, but none from `end` on, that have any of the marks `which`. */
INLINE bunch bunch_at(const uint8_t *marks, int32_t at, int32_t end, uint8_t which)
{
    /* A group that would pass the end is read from further back, and shifted into place. */
    const int32_t low = (int32_t)lesser(at, end - BYTE_GROUP);
    const int32_t high = (int32_t)lesser(at + BYTE_GROUP, end - BYTE_GROUP);
    const uint64_t found =
        bytes_with(marks + low, which) | (uint64_t)bytes_with(marks + high, which) << (high - low);
    return (bunch){found >> (at - low), at};
}

/* Appends those of a run of tiles that have any of the marks `which`, reading no others. */
INLINE int32_t *select_run(const uint8_t *marks, int32_t at, int32_t end, int which, int32_t *list)
{
    if (which == EVERY || end - at < BYTE_GROUP) {
        for (; at < end; at++) {
            *list = at;
            list += which == EVERY || (marks[at] & which);
        }
        return list;
    }
    /* Empty bunches are weeded out first, since a test of each would often be mispredicted. */
    while (at < end) {
        bunch bunches[32];
        int count = 0;
        for (size_t i = 0; i < COUNT_OF(bunches) && at < end; i++, at += 2 * BYTE_GROUP) {
            bunches[count] = bunch_at(marks, at, end, (uint8_t)which);
            count += bunches[count].found != 0;
        }
        for (int i = 0; i < count; i++)
            list = append(list, bunches[i]);
    }
    return list;
}

static int32_t select_tiles(const tile_grid *grid, const box *region, int which, int32_t *list)
{
    box starts = *region;
    int64_t run = region->high[X] - region->low[X];
    if (run == grid->size[X]) { /* whole rows follow each other in memory */
        run *= region->high[Y] - region->low[Y];
        starts.high[Y] = starts.low[Y] + 1;
    }
    int32_t *end = list;
    FOR_EACH_ROW (row, &starts) {
        const int32_t first = (int32_t)index_of(grid->size, row.at);
        end = select_run(grid->marks, first, first + (int32_t)run, which, end);
    }
    return (int32_t)(end - list);
}

#endif
