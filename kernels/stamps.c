#include "kernels/stamps.h"

#include <string.h>

enum { VECTOR_BYTES = (16 << SIMD) >> HPGC_SIMD_BASELINE }; /* each level doubles it */
enum { VECTORS = STAMP_LANES / VECTOR_BYTES, PAIRS = VECTOR_BYTES / 2 };
enum { LOW_BYTE = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

typedef uint16_t pairs __attribute__((vector_size(VECTOR_BYTES)));

/* Bytes are summed in pairs, and the high ones also apart, which then gives the low ones. */
INLINE void sum_marks(const uint8_t *marks, const int32_t *offsets,
                      int16_t sums[2][STAMP_LANES / 2])
{
    pairs both[VECTORS] = {{0}}, high[VECTORS] = {{0}};
    for (int i = 0; i < SAMPLES; i += 4) {
        UNROLLED
        for (ptrdiff_t v = 0; v < VECTORS; v++) {
            pairs four = {0}, one;
            UNROLLED
            for (int j = 0; j < 4; j++) {
                memcpy(&one, marks + offsets[i + j] + v * VECTOR_BYTES, sizeof one);
                four += one;
            }
            both[v] += four;
            high[v] += four >> 8;
        }
    }
    for (ptrdiff_t v = 0; v < VECTORS; v++) {
        const pairs low = both[v] - (high[v] << 8);
        memcpy(&sums[LOW_BYTE][v * PAIRS], &low, sizeof low);
        memcpy(&sums[!LOW_BYTE][v * PAIRS], &high[v], sizeof low);
    }
}

static void score(const stamp *pattern, const uint8_t *marks, int64_t stride, int rows,
                  int32_t *best)
{
    int32_t most[2][STAMP_LANES / 2] = {{0}}; /* for even columns, and odd ones */
    for (int row = 0; row < rows; row++, marks += stride) {
        int16_t first[2][STAMP_LANES / 2], second[2][STAMP_LANES / 2];
        sum_marks(marks, pattern->offsets, first);
        sum_marks(marks, pattern->offsets + SAMPLES, second);
        for (int odd = 0; odd < 2; odd++)
            for (int i = 0; i < STAMP_LANES / 2; i++) {
                const int32_t sum =
                    pattern->weights[0] * first[odd][i] + pattern->weights[1] * second[odd][i];
                most[odd][i] = sum > most[odd][i] ? sum : most[odd][i];
            }
    }
    for (int i = 0; i < STAMP_LANES; i++)
        best[i] = most[i % 2][i / 2];
}

const stamp_kernel VARIANT = {SIMD, score};
