/* Writes labels in the format that a file name's extension asks for. */
#ifndef HPGC_FORMATS_LABELS_H
#define HPGC_FORMATS_LABELS_H

#include <hpgc/status.h>

#include "formats/tensor.h"

/* Fails if the extension is unknown, or its format cannot hold an array of this rank. */
hpgc_status hpgc_check_labels_path(const char *path, int rank);

/* `labels` are integers from 0. PNG and PNM show the first `count` from black to white. */
hpgc_status hpgc_write_labels(const char *path, const tensor *labels, int count);

#endif
