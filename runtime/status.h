/* Raising and passing on failures. Messages belong to the calling thread: tasks never fail. */
#ifndef HPGC_RUNTIME_STATUS_H
#define HPGC_RUNTIME_STATUS_H

#include <hpgc/status.h>

__attribute__((format(printf, 1, 2))) void hpgc_set_message(const char *format, ...);

/* Sets the message, whose arguments may include the previous one, and yields `status`. */
#define FAIL(status, ...) (hpgc_set_message(__VA_ARGS__), (status))

#define TRY(call)                          \
    do {                                   \
        const hpgc_status tried_ = (call); \
        if (tried_ != HPGC_OK)             \
            return tried_;                 \
    } while (0)

#endif
