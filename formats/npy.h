/* NumPy's .npy format, versions 1 to 3. */
#ifndef HPGC_FORMATS_NPY_H
#define HPGC_FORMATS_NPY_H

#include "formats/input.h"
#include "formats/output.h"
#include "formats/tensor.h"

bool hpgc_is_npy(const input *file);

/* Fills in all but the data, which start at `offset`. */
hpgc_status hpgc_read_npy_header(const input *file, tensor *array, size_t *offset, bool *swapped);

/* Fails unless the `bytes` after the header hold the array. */
hpgc_status hpgc_check_npy_size(const tensor *array, size_t bytes);

/* Views the array in `file`, after putting its bytes in the machine's order. Booleans are uint8. */
hpgc_status hpgc_read_npy(input *file, tensor *array);

/* The same from a path, gzipped or not. Close the file even after a failure. */
hpgc_status hpgc_open_npy(const char *path, input *file, tensor *array);

void hpgc_write_npy_header(FILE *stream, const tensor *array);

/* The content is a tensor. */
writer hpgc_write_npy;

#endif
