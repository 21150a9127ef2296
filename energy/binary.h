#ifndef HPGC_ENERGY_BINARY_H
#define HPGC_ENERGY_BINARY_H

#include <hpgc/binary.h>

#include "runtime/run.h"

/* As hpgc_minimise_binary, as a step of a run that has begun. */
hpgc_status hpgc_minimise_within(run *call, const hpgc_binary_energy *energy, uint8_t *labels,
                                 hpgc_binary_result *result);

#endif
