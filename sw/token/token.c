/* Opens and closes tokens, and keeps threads, forks and writers apart. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "state.h"

#define WRITER_TIMEOUT_MS 30000
#define SIMULATOR "sim:"

static LIST_HEAD(, kyanite_token) every_token;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

void kt_hold_forks(void) { pthread_mutex_lock(&changing); }

void kt_allow_forks(void) { pthread_mutex_unlock(&changing); }

/* A fork does not wait for a command, which may be long. The parent keeps its slots and its lock.
 */
static void after_fork_in_child(void) {
  kyanite_token *each;
  LIST_FOREACH(each, &every_token, others) {
    if (pthread_mutex_trylock(&each->in_use) != 0) each->orphaned = true;
    each->in_use = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (each->write_lock >= 0) close(each->write_lock);
    each->write_lock = -1;
    kt_forget_cache(&each->core);
  }
  kt_allow_forks();
}

__attribute__((constructor)) static void prepare_for_forks(void) {
  pthread_atfork(kt_hold_forks, kt_allow_forks, after_fork_in_child);
}

/* A real core outlives a program that exits without closing its tokens. */
__attribute__((destructor)) static void erase_cached_keys(void) {
  kyanite_token *each;
  LIST_FOREACH(each, &every_token, others) {
    const char *device = each->core.name;
    if (!device || strncmp(device, SIMULATOR, strlen(SIMULATOR)) == 0) continue;
    if (each->orphaned || pthread_mutex_trylock(&each->in_use) != 0) continue;
    kt_leave(each, kt_empty_cache(&each->core));
  }
}

void kt_enter(kyanite_token *token) {
  pthread_mutex_lock(&token->in_use);
  if (token->orphaned) kt_close_core(&token->core);
  token->orphaned = false;
}

kt_status kt_leave(kyanite_token *token, kt_status status) {
  pthread_mutex_unlock(&token->in_use);
  return status;
}

kt_status kyanite_token_open(const char *folder, const char *device, kyanite_token **opened) {
  *opened = NULL;
  if (!folder || !*folder) folder = kt_setting("KYANITE_TOKEN");
  if (!device) device = kt_setting("KYANITE_DEVICE");
#ifdef KYANITE_SIM_PROFILE
  if (!device) device = SIMULATOR KYANITE_SIM_PROFILE;
#endif
  kt_path absolute;
  if (folder) KT_TRY(kt_make_absolute(folder, &absolute));
  kyanite_token *token = calloc(1, sizeof *token);
  if (!token) return kt_fail_memory();
  token->in_use = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  token->write_lock = -1;
  kt_hold_forks();
  LIST_INSERT_HEAD(&every_token, token, others);
  kt_allow_forks();
  if ((folder && !(token->folder = strdup(absolute.text))) ||
      (device && !(token->core.name = strdup(device)))) {
    kyanite_token_close(token);
    return kt_fail_memory();
  }
  *opened = token;
  return KT_OK;
}

void kyanite_token_close(kyanite_token *token) {
  if (!token) return;
  const kyanite_token_report earlier = *kt_report(); /* The caller may not have read it yet. */
  kyanite_token_logout(token);
  *kt_report() = earlier;
  kt_close_core(&token->core);
  kt_hold_forks();
  LIST_REMOVE(token, others);
  kt_allow_forks();
  free(token->folder);
  free(token->core.name);
  free(token);
}

kt_status kyanite_token_with_core(kyanite_token *token,
                                  kyanite_status (*work)(kyanite_device *, void *), void *context) {
  kt_core *core = &token->core;
  kt_enter(token);
  kt_begin_turn(core);
  if (core->status == KYANITE_OK) {
    core->status = work(&core->device, context);
    kt_report()->cycles = core->device.last.cycles;
  }
  return kt_leave(token, kt_end_turn(core));
}

kt_status kt_require_folder(const kyanite_token *token) {
  if (token->folder) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_NO_TOKEN, "no token is named; set KYANITE_TOKEN to its folder");
}

kt_status kt_lock_folder(kyanite_token *token) {
  kt_hold_forks();
  token->write_lock = open(token->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  kt_allow_forks();
  if (token->write_lock < 0) return kt_fail_file("open", token->folder);
  const int64_t deadline = kyanite_platform_now_ms() + WRITER_TIMEOUT_MS;
  while (flock(token->write_lock, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return kt_unlock_folder(token, kt_fail_file("lock", token->folder));
    if (kyanite_platform_now_ms() > deadline) {
      return kt_unlock_folder(
          token, kt_fail(KYANITE_TOKEN_ERR_FILE, "another process has been writing to %s for %d s",
                         token->folder, WRITER_TIMEOUT_MS / 1000));
    }
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  return KT_OK;
}

kt_status kt_unlock_folder(kyanite_token *token, kt_status status) {
  kt_hold_forks();
  close(token->write_lock);
  token->write_lock = -1;
  kt_allow_forks();
  return status;
}

kt_status kt_write_in_folder(const kyanite_token *token, const char *path, kyanite_input bytes) {
  return kt_replace_file(path, kt_path_of("%s/draft", token->folder).text, bytes);
}
