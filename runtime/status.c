#include "runtime/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[1024];

void hpgc_set_message(const char *format, ...)
{
    char text[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *hpgc_error_message(void)
{
    return message;
}

const char *hpgc_version(void)
{
    return HPGC_VERSION;
}
