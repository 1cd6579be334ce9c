#define _GNU_SOURCE
#include "report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local kyanite_token_report last;

kyanite_token_report *kt_report(void) { return &last; }

const kyanite_token_report *kyanite_token_last(void) { return &last; }

kt_status kt_fail(kt_status status, const char *format, ...) {
  char message[sizeof last.message]; /* An argument may be the last message. */
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  strcpy(last.message, message);
  last.driver = KYANITE_OK;
  return status;
}

kt_status kt_fail_file(const char *action, const char *path) {
  return kt_fail(KYANITE_TOKEN_ERR_FILE, "cannot %s %s: %s", action, path, strerror(errno));
}

kt_status kt_fail_memory(void) { return kt_fail(KYANITE_TOKEN_ERR_MEMORY, "out of memory"); }
