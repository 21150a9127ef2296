/* Deflating, through ISA-L. It favours speed over size. */
#ifndef HPGC_FORMATS_DEFLATE_H
#define HPGC_FORMATS_DEFLATE_H

#include "runtime/base.h"

typedef struct packer packer;

/* Takes the packed bytes, a block at a time. */
typedef void packed_sink(void *context, const uint8_t *bytes, size_t count);

/* Makes gzip's streams or else zlib's. From malloc; NULL if there is too little memory. */
packer *hpgc_new_packer(bool gzip, packed_sink *sink, void *context);

/* Adds to a stream. After its `last` bytes, the next begin another. */
void hpgc_deflate(packer *self, const void *bytes, size_t count, bool last);

#endif
