/* What the library does to the disk. The linker sends its calls through here. */
#define _GNU_SOURCE
#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>

#include "harness.h"

static unsigned steps_to_live, reads;
static bool unsynced_data, unsynced_name;

static void step(void) {
  if (steps_to_live && --steps_to_live == 0) raise(SIGKILL);
}

#define WRAP(type, name, parameters) \
  type __real_##name parameters;     \
  type __wrap_##name parameters

/* A write goes in two parts, so that a kill can cut a file short. */
WRAP(ssize_t, write, (int file, const void *data, size_t length)) {
  step();
  unsynced_data = true;
  return __real_write(file, data, length > 100 ? length - 100 : length);
}

WRAP(int, fsync, (int file)) {
  struct stat status;
  CHECK(fstat(file, &status) == 0);
  step();
  *(S_ISDIR(status.st_mode) ? &unsynced_name : &unsynced_data) = false;
  return 0;
}

/* A power cut, unlike a kill, loses what was not synchronised. */
WRAP(int, rename, (const char *from, const char *to)) {
  CHECK(!unsynced_data && !unsynced_name);
  step();
  unsynced_name = true;
  return __real_rename(from, to);
}

WRAP(int, mkdir, (const char *path, mode_t mode)) {
  step();
  unsynced_name = true;
  return __real_mkdir(path, mode);
}

WRAP(int, unlink, (const char *path)) { return step(), __real_unlink(path); }
WRAP(int, remove, (const char *path)) { return step(), __real_remove(path); }
WRAP(ssize_t, read, (int file, void *data, size_t n)) {
  return reads++, __real_read(file, data, n);
}
WRAP(struct dirent64 *, readdir64, (DIR * listing)) { return reads++, __real_readdir64(listing); }

static kyanite_token_object *old, *renamed, *added;

static void change_everything(void) {
  OK(kyanite_token_store(token, added, false));
  CHECK(!unsynced_name);
  OK(kyanite_token_store(token, renamed, true));
  OK(kyanite_token_change_pin(token, KYANITE_TOKEN_USER, text(PIN), text("new pin")));
  CHECK(!unsynced_name);
  OK(kyanite_token_delete(token, &added->name));
}

/* Whether the object is there, whole and found by its label. */
static bool holds(const kyanite_token_object *meant, const char *label) {
  kyanite_token_object *found;
  const kyanite_token_status status = kyanite_token_load(token, &meant->name, &found);
  CHECK(status == KYANITE_TOKEN_OK || status == KYANITE_TOKEN_ERR_NO_OBJECT);
  const bool same =
      found && !memcmp(found->wrapped.data, meant->wrapped.data, meant->wrapped.length);
  CHECK(count_of(label, NULL) == same);
  free(found);
  return same;
}

void test_a_kill_at_every_step(void) {
  kyanite_token_object model = {.scheme = KYANITE_TOKEN_ML_KEM, .label = text("old")};
  OK(kyanite_token_generate(token, &model, &old));
  OK(kyanite_token_store(token, old, false));
  model.label = text("renamed");
  OK(kyanite_token_revise(token, old, &model, false, &renamed));
  model.label = model.id = text("added");
  OK(kyanite_token_generate(token, &model, &added));

  unsigned kills = 0;
  for (int status = SIGKILL; status != 0;) {
    const pid_t child = fork();
    if (child == 0) {
      steps_to_live = kills + 1;
      change_everything();
      _exit(0);
    }
    status = status_of(child);
    CHECK(status == 0 || status == SIGKILL);
    kills += status == SIGKILL;

    CHECK(holds(old, "old") != holds(renamed, "renamed"));
    if (holds(added, "added")) OK(kyanite_token_delete(token, &added->name));
    CHECK(count_of(NULL, NULL) == 1);
    if (kyanite_token_login(token, KYANITE_TOKEN_USER, text(PIN)) != KYANITE_TOKEN_OK) {
      OK(kyanite_token_change_pin(token, KYANITE_TOKEN_USER, text("new pin"), text(PIN)));
    }
    OK(kyanite_token_store(token, old, true));
  }
  CHECK(kills > 20);
  free(old), free(renamed), free(added);
}

static unsigned reads_to_open(void) {
  kyanite_token_object *key;
  kyanite_token_name *names;
  size_t count;
  const kyanite_input label = text("key 3");
  reads = 0;
  log_in();
  OK(kyanite_token_find(token, &label, NULL, &names, &count));
  CHECK(count == 1);
  OK(kyanite_token_load(token, names, &key));
  free(key), free(names);
  return reads;
}

void test_a_large_token_is_no_more_work(void) {
  static const uint8_t ek[800];
  unsigned with_ten = 0;
  for (unsigned made = 1; made <= 1000; made++) {
    char label[16];
    snprintf(label, sizeof label, "key %u", made);
    kyanite_token_object *key, model = {.kind = KYANITE_TOKEN_PUBLIC_KEY,
                                        .scheme = KYANITE_TOKEN_ML_KEM,
                                        .label = text(label),
                                        .value = {ek, sizeof ek}};
    OK(kyanite_token_create(&model, &key));
    OK(kyanite_token_store(token, key, false));
    free(key);
    if (made == 10) with_ten = reads_to_open();
  }
  CHECK(with_ten > 0 && reads_to_open() == with_ten && count_of(NULL, NULL) == 1000);
}
