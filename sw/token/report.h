/* How a call says what went wrong. */
#ifndef KYANITE_TOKEN_REPORT_H
#define KYANITE_TOKEN_REPORT_H

#include "kyanite_token.h"

typedef kyanite_token_status kt_status;

#define KT_OK KYANITE_TOKEN_OK
/* Leaves the function unless the call succeeds. */
#define KT_TRY(call)                  \
  do {                                \
    const kt_status tried = (call);   \
    if (tried != KT_OK) return tried; \
  } while (0)

kyanite_token_report *kt_report(void);

/* These set this thread's message, and give the status. The second explains errno. */
__attribute__((format(printf, 2, 3))) kt_status kt_fail(kt_status status, const char *format, ...);
kt_status kt_fail_file(const char *action, const char *path);
kt_status kt_fail_memory(void);

#endif
