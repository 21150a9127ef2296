#include "tests/support/ledger.h"

#include <stdlib.h>
#include <string.h>

enum { PREFIX = sizeof(size_t) + 1, RUBBISH = 0xa5 };

static void *allocate(void *context, size_t bytes)
{
    ledger *books = context;
    char *start = ++books->calls == books->failing ? NULL : malloc(PREFIX + bytes);
    if (!start)
        return NULL;
    memcpy(start, &bytes, sizeof bytes);
    books->held += bytes;
    if (books->held > books->peak)
        books->peak = books->held;
    return memset(start + PREFIX, RUBBISH, bytes);
}

static void release(void *context, void *block)
{
    char *start = (char *)block - PREFIX;
    size_t bytes;
    memcpy(&bytes, start, sizeof bytes);
    ((ledger *)context)->held -= bytes;
    free(start);
}

hpgc_allocator allocator_of(ledger *books)
{
    return (hpgc_allocator){allocate, release, books};
}
