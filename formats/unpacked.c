#include "formats/unpacked.h"

#include "runtime/memory.h"
#include "runtime/status.h"

static size_t limit;
static memory account;

void hpgc_limit_unpacking(size_t bytes)
{
    limit = bytes;
}

hpgc_status hpgc_check_unpacking(double bytes)
{
    return bytes > SMALL_UNPACKED ? hpgc_check_room(&(memory){.limit = limit}, bytes) : HPGC_OK;
}

hpgc_status hpgc_allocate_unpacked(size_t bytes, char **block)
{
    TRY(hpgc_check_unpacking((double)bytes));
    return hpgc_allocate(&account, bytes, 1, block);
}
