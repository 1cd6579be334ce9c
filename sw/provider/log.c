#define _GNU_SOURCE
#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <openssl/asn1.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LOG_VARIABLE "KYANITE_PROVIDER_LOG"
/* Members are only ever added, at a line's end, and that leaves this as it is. */
#define LOG_VERSION 1
#define REPLACEMENT_CHARACTER 0xFFFDu
#define LONGEST_CHARACTER_BYTES 4

void log_open(provider_context *provider) {
  const char *path = secure_getenv(LOG_VARIABLE);
  provider->log = -1;
  provider->log_state = SUCCESS;
  if (!path || !*path) return;
  /* O_NONBLOCK refuses a pipe that has no reader, which would hold the process up for ever. */
  provider->log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
  if (provider->log >= 0) {
    fcntl(provider->log, F_SETFL, O_APPEND);
  } else {
    provider->log_state = failure(REASON_LOG, LOG_VARIABLE ": %s: %s", strerror(errno), path);
  }
}

static unsigned long take_character(kyanite_input *bytes) {
  const size_t most =
      bytes->length < LONGEST_CHARACTER_BYTES ? bytes->length : LONGEST_CHARACTER_BYTES;
  unsigned long code = 0;
  const int length = UTF8_getc(bytes->data, (int)most, &code);
  const bool valid = length > 0 && code <= 0x10FFFF;
  const size_t taken = valid ? (size_t)length : 1;
  *bytes = (kyanite_input){bytes->data + taken, bytes->length - taken};
  return valid ? code : REPLACEMENT_CHARACTER;
}

void log_escape(kyanite_input bytes, log_text *escaped) {
  char *next = escaped->text;
  for (unsigned count = 0; bytes.length && count < LOGGED_CHARACTERS; count++) {
    const unsigned long code = take_character(&bytes);
    if (code > 0xFFFF) {
      const unsigned long beyond = code - 0x10000;
      next += sprintf(next, "\\u%04lx\\u%04lx", 0xD800 + (beyond >> 10), 0xDC00 + (beyond & 0x3FF));
    } else if (code < ' ' || code > '~' || code == '"' || code == '\\') {
      next += sprintf(next, "\\u%04lx", code);
    } else {
      *next++ = (char)code;
    }
  }
  *next = '\0';
}

/* Without gmtime_r, whose lock another thread may have held as this process was forked. */
static void put_time(char *text, size_t room) {
  struct timespec now;
  struct tm utc = {.tm_year = 70, .tm_mday = 1};
  clock_gettime(CLOCK_REALTIME, &now);
  OPENSSL_gmtime_adj(&utc, 0, now.tv_sec);
  snprintf(text, room, "%04d-%02d-%02dT%02d:%02d:%02d.%06ldZ", 1900 + utc.tm_year, 1 + utc.tm_mon,
           utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, now.tv_nsec / 1000);
}

/* Three arguments for "%s%s%s", which are empty if `text` is null. */
#define OPTIONAL(name, text) \
  (text) ? ", \"" name "\": \"" : "", (text) ? (text) : "", (text) ? "\"" : ""

/* One write for each line, so that processes can share the file. A full disk fails no command. */
void log_write(const provider_context *provider, log_entry entry) {
  if (provider->log < 0) return;
  const char *error = entry.reason == KYANITE_OK ? NULL : describe_reason(entry.reason);
  const char *label = entry.label ? entry.label->text : NULL;
  char now[96], line[PIPE_BUF];
  put_time(now, sizeof now);
  const int length =
      snprintf(line, sizeof line,
               "{\"version\": %d, \"alg\": \"%s\", \"op\": \"%s\", \"cycles\": %" PRIu32
               "%s%s%s, \"time\": \"%s\", \"pid\": %ld%s%s%s}\n",
               LOG_VERSION, entry.algorithm, entry.operation, entry.cycles,
               OPTIONAL("error", error), now, (long)getpid(), OPTIONAL("label", label));
  if (length < 0 || (size_t)length >= sizeof line) return;
  while (write(provider->log, line, (size_t)length) < 0 && errno == EINTR) continue;
}
