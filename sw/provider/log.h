/* The log that KYANITE_PROVIDER_LOG names: a line of JSON for each call to the core. */
#ifndef KYANITE_PROVIDER_LOG_H
#define KYANITE_PROVIDER_LOG_H

#include "provider.h"

/* With this many, the longest line still goes through a pipe in one piece. */
#define LOGGED_CHARACTERS 256

/* The inside of a JSON string, all in printable ASCII. A character takes up to two escapes. */
typedef struct {
  char text[LOGGED_CHARACTERS * 2 * (sizeof "\\u0000" - 1) + 1];
} log_text;

typedef struct {
  const char *algorithm, *operation;
  uint32_t cycles;
  int reason;            /* As in an outcome. */
  const log_text *label; /* Null, unless the key is in a token. */
} log_entry;

/* Sets the provider's `log` and `log_state`. */
void log_open(provider_context *provider);

/* Takes UTF-8. A byte that is not part of a character becomes U+FFFD. */
void log_escape(kyanite_input bytes, log_text *escaped);

void log_write(const provider_context *provider, log_entry entry);

#endif
