/* What the token's tests in C share. */
#ifndef HARNESS_H
#define HARNESS_H

#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "kyanite_sim.h"
#include "kyanite_token.h"

#define PIN "user's pin"
#define SO_PIN "officer's pin"
#define OK(call) CHECK((call) == KYANITE_TOKEN_OK || puts(kyanite_token_last()->message) == EOF)

extern char folder[32];
extern kyanite_token *token;
extern kyanite_sim *sim; /* The last that was opened. */

void test_a_kill_at_every_step(void);
void test_a_large_token_is_no_more_work(void);

static inline kyanite_input text(const char *string) {
  return (kyanite_input){(const uint8_t *)string, strlen(string)};
}

static inline bool said(const char *words) { return strstr(kyanite_token_last()->message, words); }

static inline void log_in(void) { OK(kyanite_token_login(token, KYANITE_TOKEN_USER, text(PIN))); }

static inline void initialise(void) {
  OK(kyanite_token_init(token, "test", text(SO_PIN), false));
  OK(kyanite_token_login(token, KYANITE_TOKEN_SO, text(SO_PIN)));
  OK(kyanite_token_init_pin(token, text(PIN)));
  log_in();
}

static inline size_t count_of(const char *label, const char *id) {
  const kyanite_input terms[] = {text(label ? label : ""), text(id ? id : "")};
  kyanite_token_name *names;
  size_t count;
  OK(kyanite_token_find(token, label ? &terms[0] : NULL, id ? &terms[1] : NULL, &names, &count));
  free(names);
  return count;
}

static inline int status_of(pid_t child) {
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}

#endif
