/* A multi-label energy: clean a noisy map of four regions, with a Potts prior. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hpgc/hpgc.h>

enum { HEIGHT = 8, WIDTH = 24, LABELS = 4, DISAGREEMENT = 2 };

static const char NOISY[HEIGHT][WIDTH + 1] = {
    "aaaaaaaaaaaabbbbbbbbbbbb", "aadaaaaacaaabbbbabbbbdbb", "aaaaabaaaaaabbcbbbbbbbbb",
    "aaaaaaaaaaaabbbbbbbbbbbb", "ccccccccccccdddddddddddd", "cccacccccdccdddbdddddddd",
    "ccccccbcccccdddddddacddd", "ccccccccccccdddddddddddd",
};

int main(void)
{
    /* A pixel pays for any label but the one seen, and 1 for each neighbour that differs. */
    uint8_t costs[HEIGHT][WIDTH][LABELS];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int label = 0; label < LABELS; label++)
                costs[y][x][label] = NOISY[y][x] == 'a' + label ? 0 : DISAGREEMENT;
    const hpgc_model model = {
        .labels = LABELS,
        .lattice = {.dimensions = 2, .shape = {HEIGHT, WIDTH}, .neighbours = 4},
        .unary = {.data = costs, .type = HPGC_UINT8},
        .smoothness = HPGC_POTTS,
    };

    int32_t labels[HEIGHT * WIDTH];
    hpgc_labelling result;
    if (hpgc_label(&model, NULL, NULL, labels, &result) != HPGC_OK) {
        fprintf(stderr, "%s\n", hpgc_error_message());
        return EXIT_FAILURE;
    }
    for (int y = 0; y < HEIGHT; y++) {
        printf("%s  ", NOISY[y]);
        for (int x = 0; x < WIDTH; x++)
            putchar('a' + labels[y * WIDTH + x]);
        putchar('\n');
    }
    printf("energy %" PRId64 ", by %s\n", result.energy.whole, hpgc_method_name(result.method));
    return EXIT_SUCCESS;
}
