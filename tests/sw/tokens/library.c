/* The token library on a simulated core that the test can watch and reach into. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>

#include "harness.h"
#include "kyanite_hsm.h"

static kyanite_token_object *generate(kyanite_token_scheme scheme, uint32_t flags) {
  const kyanite_token_object model = {.scheme = scheme, .flags = flags, .label = text("key")};
  kyanite_token_object *key;
  OK(kyanite_token_generate(token, &model, &key));
  return key;
}

static kyanite_token_status decapsulate(const kyanite_token_object *key) {
  static const uint8_t c[768];
  uint8_t k[32];
  return kyanite_token_decapsulate(token, key, (kyanite_input){c, sizeof c},
                                   (kyanite_output){k, sizeof k});
}

static kyanite_token_status sign(const kyanite_token_object *key, const kyanite_message *message) {
  uint8_t sig[2420];
  return kyanite_token_sign(token, key, false, KYANITE_PURE, text(""), message,
                            (kyanite_output){sig, sizeof sig});
}

static kyanite_device *core(void) {
  static kyanite_device device;
  CHECK(kyanite_init(&device, kyanite_sim_transport(sim)) == KYANITE_OK);
  return &device;
}

static unsigned full_slots(void) {
  unsigned full = 0;
  for (kyanite_slot slot = 0; slot < 8; slot++) {
    kyanite_slot_state state;
    CHECK(kyanite_slot_query(core(), slot, &state) == KYANITE_OK);
    full += state.contents != KYANITE_HOLDS_NOTHING;
  }
  return full;
}

static void save(const char *name, const void *data, size_t length) {
  FILE *file = fopen(name, "ab");
  CHECK(file && fwrite(data, 1, length, file) == length && fclose(file) == 0);
}

static void save_traffic(const char *name) {
  const void *traffic;
  const size_t length = kyanite_sim_traffic(sim, &traffic);
  save(name, traffic, length);
}

/* Starts a new record. The entropy is the same each time, so Python knows a new key's seed. */
static void watch(void) {
  static uint8_t entropy[1024];
  FILE *file = fopen("entropy", "rb");
  CHECK(file && fread(entropy, 1, sizeof entropy, file) == sizeof entropy && fclose(file) == 0);
  kyanite_sim_configure(
      sim, &(kyanite_sim_bus){
               .record_traffic = true, .entropy = entropy, .entropy_bytes = sizeof entropy});
}

static void record_a_keys_life(kyanite_token_scheme scheme, const char *name) {
  watch();
  log_in();
  kyanite_token_object *made = generate(scheme, KYANITE_TOKEN_MAY_BACKUP), *key;
  OK(kyanite_token_store(token, made, false));
  uint8_t ek[KYANITE_TOKEN_IDENTITY_BYTES];
  kyanite_output backup;
  OK(kyanite_token_identity(token, (kyanite_output){ek, sizeof ek}));
  OK(kyanite_token_back_up(token, (kyanite_input){ek, sizeof ek}, &made->name, 1, &backup));
  OK(kyanite_token_delete(token, &made->name));
  kyanite_token_name *names;
  size_t count;
  OK(kyanite_token_restore(token, in(backup), &names, &count));
  CHECK(count == 1);
  OK(kyanite_token_logout(token));
  CHECK(kyanite_zeroize(core()) == KYANITE_OK);
  log_in();
  OK(kyanite_token_load(token, names, &key));
  OK(scheme == KYANITE_TOKEN_ML_KEM ? decapsulate(key)
                                    : sign(key, &(kyanite_message){.head = text("message")}));
  OK(kyanite_token_logout(token));
  save_traffic(name);
  save("backups", backup.data, backup.length);
  free(made), free(key), free(names), free(backup.data);
}

static void test_the_bus(void) {
  record_a_keys_life(KYANITE_TOKEN_ML_KEM, "kem.traffic");
  record_a_keys_life(KYANITE_TOKEN_ML_DSA, "dsa.traffic");
  watch();
  log_in();
  kyanite_token_object *key;
  OK(kyanite_token_import(token, &(kyanite_token_object){.scheme = KYANITE_TOKEN_ML_DSA},
                          text("a seed that crosses the bus once"), &key));
  CHECK(key->flags == KYANITE_TOKEN_IMPORTED);
  save_traffic("import.traffic");
  free(key);
}

static uint64_t cycles_to_use(const kyanite_token_object *key) {
  const uint64_t before = kyanite_sim_total_cycles(sim);
  OK(decapsulate(key));
  return kyanite_sim_total_cycles(sim) - before;
}

static void test_the_cache(void) {
  kyanite_token_object *keys[7];
  for (size_t i = 0; i < COUNT(keys); i++) keys[i] = generate(KYANITE_TOKEN_ML_KEM, 0);
  CHECK(full_slots() == 0);
  const uint64_t cold = cycles_to_use(keys[0]), warm = cycles_to_use(keys[0]);
  CHECK(full_slots() == 1 && warm < cold);
  for (size_t i = 1; i < COUNT(keys); i++) {
    OK(decapsulate(keys[i]));
    CHECK(cycles_to_use(keys[0]) == warm); /* The one in use is never the one to go. */
  }
  CHECK(full_slots() == 5);

  kyanite_token_object changed = *keys[0];
  changed.label = text("another");
  CHECK(decapsulate(&changed) == KYANITE_TOKEN_ERR_DAMAGED);
  CHECK(kyanite_zeroize(core()) == KYANITE_OK);
  OK(decapsulate(keys[0]));
  OK(kyanite_token_logout(token));
  CHECK(full_slots() == 0 && decapsulate(keys[0]) == KYANITE_TOKEN_ERR_LOGIN);
  OK(kyanite_token_login(token, KYANITE_TOKEN_SO, text(SO_PIN)));
  CHECK(decapsulate(keys[0]) == KYANITE_TOKEN_ERR_LOGIN);

  /* Other programs' keys stay, even if the token must then do without a cache, or refuse. */
  log_in();
  for (kyanite_slot slot = 0; slot < 6; slot++) {
    OK(decapsulate(keys[0]));
    OK(kyanite_token_logout(token));
    log_in();
    CHECK(kyanite_secret_store(core(), kyanite_from_entropy(), slot, KYANITE_MAY_USE) ==
          KYANITE_OK);
    CHECK(full_slots() == slot + 1);
  }
  CHECK(decapsulate(keys[0]) == KYANITE_TOKEN_ERR_DEVICE && said("three free key slots"));
  for (size_t i = 0; i < COUNT(keys); i++) free(keys[i]);
}

static void test_a_root_that_boot_code_locked(void) {
  kyanite_token_close(token);
  CHECK(setenv("KYANITE_ROOT_KEY", "unused.key", 1) == 0);
  OK(kyanite_token_open("fused", "fused:", &token));
  CHECK(kyanite_token_init(token, "", text(SO_PIN), false) == KYANITE_TOKEN_ERR_DEVICE);
  CHECK(said("no root key came") && full_slots() == 0);
  kyanite_sim_offer_seed(sim, (const uint8_t[2 * KYANITE_SIM_SEED_BYTES]){1, 2, 3});
  CHECK(kyanite_root_store(core(), 5) == KYANITE_OK);
  CHECK(kyanite_slot_restrict(core(), 5, KYANITE_MAY_USE | KYANITE_MAY_EXPORT | KYANITE_LOCKED) ==
        KYANITE_OK);
  initialise();
  kyanite_token_object *key = generate(KYANITE_TOKEN_ML_KEM, 0);
  OK(decapsulate(key));
  OK(kyanite_token_logout(token));
  CHECK(full_slots() == 1 && access("unused.key", F_OK) != 0);
  free(key);
}

static void test_objects(void) {
  kyanite_token_object *key = generate(KYANITE_TOKEN_ML_KEM, 0), *renamed, *copy;
  CHECK(count_of(NULL, NULL) == 0);
  CHECK(kyanite_token_store(token, key, true) == KYANITE_TOKEN_ERR_NO_OBJECT);
  OK(kyanite_token_store(token, key, false));
  CHECK(kyanite_token_store(token, key, false) == KYANITE_TOKEN_ERR_EXISTS);
  const kyanite_token_object model = {
      .label = text("new"), .id = text("key"), .attributes = text("a")};
  OK(kyanite_token_revise(token, key, &model, false, &renamed));
  OK(kyanite_token_revise(token, key, &model, true, &copy));
  OK(kyanite_token_store(token, renamed, true));
  OK(kyanite_token_store(token, copy, false));
  OK(decapsulate(copy));
  CHECK(count_of("key", NULL) == 0 && count_of(NULL, "key") == 2 && count_of("new", "key") == 2);
  CHECK(count_of("new", "other") == 0 && count_of("", NULL) == 0);

  OK(kyanite_token_delete(token, &copy->name));
  CHECK(full_slots() == 0);
  OK(kyanite_token_store(token, copy, false));

  /* The core, and not only the library, refuses to back up a key that was not born for it. */
  uint8_t ek[KYANITE_TOKEN_IDENTITY_BYTES] = {0};
  kyanite_output backup;
  CHECK(kyanite_token_back_up(token, (kyanite_input){ek, sizeof ek}, &key->name, 1, &backup) ==
        KYANITE_TOKEN_ERR_ARGUMENT);
  kyanite_slot_state state;
  CHECK(kyanite_wrapped_state(key->wrapped, &state) == KYANITE_OK);
  CHECK(!(state.rights & KYANITE_MAY_BACKUP));

  OK(kyanite_token_logout(token));
  CHECK(kyanite_token_delete(token, &key->name) == KYANITE_TOKEN_ERR_LOGIN);
  CHECK(kyanite_token_store(token, key, true) == KYANITE_TOKEN_ERR_LOGIN);
  CHECK(kyanite_token_init_pin(token, text(PIN)) == KYANITE_TOKEN_ERR_LOGIN);
  CHECK(kyanite_token_init(token, "", text(PIN), true) == KYANITE_TOKEN_ERR_PIN);
  CHECK(count_of(NULL, NULL) == 2);

  /* A login from before the token was replaced must not add keys that no one could unwrap. */
  log_in();
  kyanite_token *other;
  OK(kyanite_token_open(folder, "watched:", &other));
  OK(kyanite_token_init(other, "", text(SO_PIN), true));
  CHECK(kyanite_token_login(other, KYANITE_TOKEN_USER, text(PIN)) == KYANITE_TOKEN_ERR_NO_PIN);
  kyanite_token_close(other);
  CHECK(count_of(NULL, NULL) == 0 &&
        kyanite_token_store(token, key, false) == KYANITE_TOKEN_ERR_LOGIN);
  free(key), free(renamed), free(copy);
}

static sem_t inside, may_go_on;

static kyanite_fragment wait_inside(void *context, kyanite_input *fragment) {
  (void)context;
  sem_post(&inside);
  sem_wait(&may_go_on);
  *fragment = text("the end");
  return KYANITE_SOURCE_LAST;
}

static void *sign_slowly(void *key) {
  OK(sign(key, &(kyanite_message){.next = wait_inside}));
  return NULL;
}

static void *decapsulate_twice(void *key) {
  OK(decapsulate(key));
  OK(decapsulate(key));
  return NULL;
}

static void test_threads_and_a_fork_in_mid_command(void) {
  kyanite_token_object *kem = generate(KYANITE_TOKEN_ML_KEM, 0),
                       *dsa = generate(KYANITE_TOKEN_ML_DSA, 0);
  pthread_t threads[4];
  CHECK(sem_init(&inside, 0, 0) == 0 && sem_init(&may_go_on, 0, 0) == 0);
  OK(decapsulate(kem));
  CHECK(pthread_create(&threads[0], NULL, sign_slowly, dsa) == 0);
  sem_wait(&inside);
  const pid_t child = fork();
  if (child == 0) _exit(decapsulate(kem) != KYANITE_TOKEN_OK);
  CHECK(status_of(child) == 0);
  for (size_t i = 1; i < COUNT(threads); i++) {
    CHECK(pthread_create(&threads[i], NULL, decapsulate_twice, kem) == 0);
  }
  sem_post(&may_go_on);
  for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
  free(kem), free(dsa);
}

int main(void) {
  CHECK(chdir(getenv("TEST_FOLDER")) == 0);
  void (*const tests[])(void) = {test_the_bus,
                                 test_the_cache,
                                 test_objects,
                                 test_threads_and_a_fork_in_mid_command,
                                 test_a_kill_at_every_step,
                                 test_a_large_token_is_no_more_work,
                                 test_a_root_that_boot_code_locked};
  for (size_t i = 0; i < COUNT(tests); i++) {
    snprintf(folder, sizeof folder, "token%zu", i);
    OK(kyanite_token_open(folder, "watched:", &token));
    initialise();
    tests[i]();
    kyanite_token_close(token);
  }
  puts("passed");
}
