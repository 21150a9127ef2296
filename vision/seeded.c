#include "vision/seeded.h"

compass hpgc_compass_of(const seeded_lattice *lattice)
{
    const int neighbours = lattice->neighbours, half = neighbours / 2;
    compass rose = {.all = (1U << neighbours) - 1};
    for (int k = 0; k < neighbours; k++) {
        rose.stride[k] = stride_of(lattice->size, neighbours, k);
        rose.weights[k] = lattice->weights[(k < half ? opposite_of(neighbours, k) : k) - half];
        rose.shift[k] = k < half ? rose.stride[k] : 0;
        FOR_EACH_AXIS (axis) {
            rose.down[axis] |= (uint32_t)(step_of(neighbours, k, axis) < 0) << k;
            rose.up[axis] |= (uint32_t)(step_of(neighbours, k, axis) > 0) << k;
        }
    }
    return rose;
}
