#ifndef HPGC_RUNTIME_OPTIONS_H
#define HPGC_RUNTIME_OPTIONS_H

#include <hpgc/options.h>
#include <hpgc/status.h>

/* Checks the caller's options, which may be NULL, and copies them with `simd` decided. */
hpgc_status hpgc_options_resolve(const hpgc_options *given, hpgc_options *options);

#endif
