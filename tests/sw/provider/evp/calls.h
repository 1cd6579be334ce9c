/* OpenSSL's calls in a form that is short to test with, and the list of tests. */
#ifndef CALLS_H
#define CALLS_H

#define _GNU_SOURCE
#include <malloc.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CORE "provider=kyanite"
#define SOFTWARE "provider=default"
#define KEM "ML-KEM-512"
#define DSA "ML-DSA-44"
#define THREADS 8

#define CHECK(condition)                                      \
  do {                                                        \
    if (!(condition)) {                                       \
      fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
      ERR_print_errors_fp(stderr);                            \
      _Exit(1);                                               \
    }                                                         \
  } while (0)
#define REFUSED(succeeded, reason) CHECK(!(succeeded) && blamed(reason))
#define PARAMS(...) ((OSSL_PARAM[]){__VA_ARGS__, OSSL_PARAM_END})
#define BYTES(name, value) OSSL_PARAM_octet_string(name, (value).data, (value).length)
#define FLAG(name, value) OSSL_PARAM_int(name, &(int){value})

typedef struct {
  size_t length;
  unsigned char data[5000];
} bytes;

static inline bytes pattern(size_t length, unsigned start) {
  bytes result = {length, {0}};
  for (size_t i = 0; i < length; i++) result.data[i] = (unsigned char)(start + 37 * i + i / 7);
  return result;
}

static inline int same(bytes a, bytes b) {
  return a.length == b.length && !memcmp(a.data, b.data, a.length);
}

/* Whether the provider queued an error with this reason. Empties the queue. */
static inline int blamed(const char *reason) {
  int found = 0;
  for (unsigned long error; (error = ERR_get_error());) {
    const char *library = ERR_lib_error_string(error), *text = ERR_reason_error_string(error);
    found |= library && text && !strcmp(library, "kyanite") && strstr(text, reason);
  }
  return found;
}

static inline bytes part(const EVP_PKEY *key, const char *name) {
  bytes result = {0, {0}};
  EVP_PKEY_get_octet_string_param(key, name, result.data, sizeof result.data, &result.length);
  return result;
}

static inline EVP_PKEY *generate(const char *where, const char *name, const OSSL_PARAM *params) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, name, where);
  EVP_PKEY *key = NULL;
  CHECK(EVP_PKEY_keygen_init(context) == 1);
  if (!params || EVP_PKEY_CTX_set_params(context, params) == 1) EVP_PKEY_generate(context, &key);
  EVP_PKEY_CTX_free(context);
  return key;
}

static inline EVP_PKEY *import(const char *name, OSSL_PARAM *params) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, name, CORE);
  EVP_PKEY *key = NULL;
  CHECK(EVP_PKEY_fromdata_init(context) == 1);
  EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, params);
  EVP_PKEY_CTX_free(context);
  return key;
}

static inline int is_valid(EVP_PKEY *key) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, CORE);
  const int result = EVP_PKEY_check(context);
  EVP_PKEY_CTX_free(context);
  return result == 1;
}

/* These three give no bytes if they fail. */
static inline bytes encapsulate(const char *where, EVP_PKEY *key, OSSL_PARAM *params, bytes *secret) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, where);
  bytes c = {sizeof c.data, {0}};
  secret->length = sizeof secret->data;
  if (EVP_PKEY_encapsulate_init(context, params) != 1 ||
      EVP_PKEY_encapsulate(context, c.data, &c.length, secret->data, &secret->length) != 1) {
    c.length = 0;
  }
  EVP_PKEY_CTX_free(context);
  return c;
}

static inline bytes decapsulate(const char *where, EVP_PKEY *key, bytes c) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, where);
  bytes k = {sizeof k.data, {0}};
  if (EVP_PKEY_decapsulate_init(context, NULL) != 1 ||
      EVP_PKEY_decapsulate(context, k.data, &k.length, c.data, c.length) != 1) {
    k.length = 0;
  }
  EVP_PKEY_CTX_free(context);
  return k;
}

static inline bytes sign(const char *where, EVP_PKEY *key, OSSL_PARAM *params, bytes message) {
  EVP_MD_CTX *context = EVP_MD_CTX_new();
  bytes sig = {sizeof sig.data, {0}};
  if (EVP_DigestSignInit_ex(context, NULL, NULL, NULL, where, key, params) != 1 ||
      EVP_DigestSign(context, sig.data, &sig.length, message.data, message.length) != 1) {
    sig.length = 0;
  }
  EVP_MD_CTX_free(context);
  return sig;
}

static inline int verify(const char *where, EVP_PKEY *key, OSSL_PARAM *params, bytes message, bytes sig) {
  EVP_MD_CTX *context = EVP_MD_CTX_new();
  CHECK(EVP_DigestVerifyInit_ex(context, NULL, NULL, NULL, where, key, params) == 1);
  const int result = EVP_DigestVerify(context, sig.data, sig.length, message.data, message.length);
  EVP_MD_CTX_free(context);
  return result;
}

void test_keys(void);
void test_bad_keys(void);
void test_encapsulation(void);
void test_signature_options(void);
void test_streaming(void);
void test_threads(void);
void test_fork(void);
void test_random(void);
void test_empty_parameters(void);
void test_self_test(void);
void test_failed_self_test(void);
void test_digests(void);
void test_cleansing(void);

/* An allocator that searches each freed block for test_cleansing's secrets. */
void *allocate(size_t size, const char *file, int line);
void release(void *block, const char *file, int line);

#endif
