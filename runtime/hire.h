/* Lends crews to calls, and keeps a few between calls to spare making threads anew. */
#ifndef HPGC_RUNTIME_HIRE_H
#define HPGC_RUNTIME_HIRE_H

#include "runtime/crew.h"
#include "runtime/topology.h"

typedef struct hire {
    crew *team; /* NULL: the caller works alone */
    int size;   /* asked for */
    int *cpus;  /* one for each worker */
    cpu_mask allowed;
    bool holds_caller; /* the caller is bound, and gets its mask back at the end */
    unsigned forks;
} hire;

/* Finds `size` workers and places them as `pin` says. Makes do with fewer, down to the caller. */
void hpgc_hire(hire *terms, int size, const char *pin);
void hpgc_dismiss(hire *terms);

#endif
