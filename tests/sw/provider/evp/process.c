/* The provider as part of a process: its threads, forks, random generator and heap. */
#include "calls.h"

static EVP_PKEY *shared_kem, *shared_dsa;
static pthread_barrier_t barrier;

static void *work(void *index) {
  bytes message = pattern(100, (unsigned)(size_t)index), secret;
  pthread_barrier_wait(&barrier);
  bytes c = encapsulate(SOFTWARE, shared_kem, NULL, &secret);
  CHECK(c.length && same(decapsulate(CORE, shared_kem, c), secret));
  EVP_PKEY *own = generate(CORE, KEM, NULL);
  c = encapsulate(CORE, own, NULL, &secret);
  CHECK(c.length && same(decapsulate(SOFTWARE, own, c), secret));
  EVP_PKEY_free(own);
  CHECK(verify(SOFTWARE, shared_dsa, NULL, message, sign(CORE, shared_dsa, NULL, message)) == 1);
  return NULL;
}

/* The shared keys are the default provider's, so the threads also race to have them checked. */
void test_threads(void) {
  pthread_t threads[THREADS];
  /* Verilator never frees a small buffer of the thread that makes a model, so this one does. */
  EVP_PKEY_free(generate(CORE, KEM, NULL));
  shared_kem = generate(SOFTWARE, KEM, NULL);
  shared_dsa = generate(SOFTWARE, DSA, NULL);
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, work, (void *)i));
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  EVP_PKEY_free(shared_kem), EVP_PKEY_free(shared_dsa);
}

static sem_t in_command, forked;

static void hold_command(int number) {
  (void)number;
  sem_post(&in_command), sem_wait(&forked);
}

static void *sign_once(void *key) {
  const bytes message = pattern(9, 1);
  CHECK(verify(SOFTWARE, key, NULL, message, sign(CORE, key, NULL, message)) == 1);
  return NULL;
}

/* The platform raises SIGUSR1 in the command that is to be under way during the fork. */
void test_fork(void) {
  EVP_PKEY_free(generate(CORE, KEM, NULL));
  EVP_PKEY *key = generate(SOFTWARE, DSA, NULL);
  pthread_t thread;
  int status;
  sem_init(&in_command, 0, 0), sem_init(&forked, 0, 0), signal(SIGUSR1, hold_command);
  CHECK(!pthread_create(&thread, NULL, sign_once, key) && !sem_wait(&in_command));
  const pid_t child = fork();
  if (child == 0) alarm(120), sign_once(key), _Exit(0);
  CHECK(!sem_post(&forked) && !pthread_join(thread, NULL));
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  EVP_PKEY_free(key);
}

/* The application's generator gives these bytes, and then runs dry. */
void test_random(void) {
  bytes stream = pattern(96, 7), seed = pattern(32, 7), rnd = seed, m = seed, secret;
  memcpy(rnd.data, stream.data + 32, 32), memcpy(m.data, stream.data + 64, 32);
  EVP_PKEY *kem = generate(SOFTWARE, KEM, NULL);
  EVP_RAND *type = EVP_RAND_fetch(NULL, "TEST-RAND", NULL);
  EVP_RAND_CTX *generator = EVP_RAND_CTX_new(type, NULL);
  OSSL_PARAM *settings = PARAMS(FLAG("strength", 256), BYTES("test_entropy", stream));
  CHECK(EVP_RAND_instantiate(generator, 0, 0, NULL, 0, settings));
  CHECK(RAND_set0_private(NULL, generator));
  EVP_PKEY *dsa = generate(CORE, DSA, NULL);
  CHECK(same(part(dsa, "seed"), seed));
  bytes expected = sign(SOFTWARE, dsa, PARAMS(BYTES("test-entropy", rnd)), m);
  CHECK(expected.length && same(sign(CORE, dsa, NULL, m), expected));
  expected = encapsulate(SOFTWARE, kem, PARAMS(BYTES("ikme", m)), &secret);
  CHECK(expected.length && same(encapsulate(CORE, kem, NULL, &secret), expected));
  REFUSED(generate(CORE, KEM, NULL), "random generator");
  EVP_RAND_free(type), EVP_PKEY_free(kem), EVP_PKEY_free(dsa);
}

/* Every block that OpenSSL's allocator frees is searched for the secrets. */
static unsigned char secrets[8][16];
static int secret_count, sightings;

void *allocate(size_t size, const char *file, int line) {
  (void)file, (void)line;
  return malloc(size);
}

void release(void *block, const char *file, int line) {
  (void)file, (void)line;
  for (int i = 0; block && i < secret_count; i++) {
    sightings += memmem(block, malloc_usable_size(block), secrets[i], sizeof secrets[i]) != NULL;
  }
  free(block);
}

static void watch(const unsigned char *secret) {
  memcpy(secrets[secret_count++], secret, sizeof secrets[0]);
}

void test_cleansing(void) {
  for (int kem = 0; kem < 2; kem++) {
    const char *name = kem ? KEM : DSA;
    bytes seed = pattern(kem ? 64 : 32, 9 + kem), coins = pattern(32, 20 + kem), secret;
    watch(seed.data), watch(coins.data);
    EVP_PKEY *key = generate(CORE, name, PARAMS(BYTES("seed", seed))), *copy = EVP_PKEY_dup(key);
    bytes priv = part(key, "priv");
    watch(priv.data + 200);
    CHECK(is_valid(copy));
    CHECK(kem ? encapsulate(CORE, key, PARAMS(BYTES("ikme", coins)), &secret).length
              : sign(CORE, key, PARAMS(BYTES("test-entropy", coins)), seed).length);
    priv.data[priv.length - 1] ^= 1;
    REFUSED(import(name, PARAMS(BYTES("seed", seed), BYTES("priv", priv))), "do not belong");
    EVP_PKEY_free(key), EVP_PKEY_free(copy);
  }
  CHECK(sightings == 0);
  OPENSSL_free(OPENSSL_memdup(secrets[2], sizeof secrets[2]));
  CHECK(sightings == 1);
  secret_count = 0;
}
