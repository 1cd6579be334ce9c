/* The entry point: what the provider offers, and how it reports errors. */
#define _GNU_SOURCE
#include "provider.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "device.h"
#include "log.h"

#define DEVICE_VARIABLE "KYANITE_DEVICE"
#define KEM_OID(arc) "2.16.840.1.101.3.4.4." #arc
#define DSA_OID(arc) "2.16.840.1.101.3.4.3." #arc
#define X25519_OID "1.3.101.110"

/* Whether the core is taken to have X25519, unless the setting `x25519` says otherwise. */
#ifndef KYANITE_PROVIDER_X25519
#define KYANITE_PROVIDER_X25519 0
#endif

const parameter_set SETS[SET_COUNT] = {
    {"ML-KEM-512", KEM_OID(1), SCHEME_KEM, KYANITE_ML_KEM_512, 1, 128, "MLKEM512", 0x0200},
    {"ML-KEM-768", KEM_OID(2), SCHEME_KEM, KYANITE_ML_KEM_768, 3, 192, "MLKEM768", 0x0201},
    {"ML-KEM-1024", KEM_OID(3), SCHEME_KEM, KYANITE_ML_KEM_1024, 5, 256, "MLKEM1024", 0x0202},
    {"ML-DSA-44", DSA_OID(17), SCHEME_DSA, KYANITE_ML_DSA_44, 2, 128, "mldsa44", 0x0904},
    {"ML-DSA-65", DSA_OID(18), SCHEME_DSA, KYANITE_ML_DSA_65, 3, 192, "mldsa65", 0x0905},
    {"ML-DSA-87", DSA_OID(19), SCHEME_DSA, KYANITE_ML_DSA_87, 5, 256, "mldsa87", 0x0906},
    {"X25519", X25519_OID, SCHEME_X25519, 0, 0, 128, "x25519", 0x001D},
};

/* The default provider's names, so that a fetch by any of them can choose this provider. */
#define KEM(n, arc, functions)                                                           \
  {"ML-KEM-" #n ":MLKEM" #n ":id-alg-ml-kem-" #n ":" KEM_OID(arc), PROPERTIES, functions, \
   "Kyanite ML-KEM-" #n " implementation"}
#define DSA(n, arc, functions)                                                       \
  {"ML-DSA-" #n ":MLDSA" #n ":id-ml-dsa-" #n ":" DSA_OID(arc), PROPERTIES, functions, \
   "Kyanite ML-DSA-" #n " implementation"}
#define CURVE(functions) \
  {"X25519:" X25519_OID, PROPERTIES, functions, "Kyanite X25519 implementation"}

/* A scheme that the core lacks is offered too: left out, it would silently run in software. Only
 * X25519 is meant to, beside most cores, and so it comes first, where it can be skipped. */
static const OSSL_ALGORITHM KEY_TYPES[] = {CURVE(KEYMGMT_FUNCTIONS[X25519]),
                                           KEM(512, 1, KEYMGMT_FUNCTIONS[ML_KEM_512]),
                                           KEM(768, 2, KEYMGMT_FUNCTIONS[ML_KEM_768]),
                                           KEM(1024, 3, KEYMGMT_FUNCTIONS[ML_KEM_1024]),
                                           DSA(44, 17, KEYMGMT_FUNCTIONS[ML_DSA_44]),
                                           DSA(65, 18, KEYMGMT_FUNCTIONS[ML_DSA_65]),
                                           DSA(87, 19, KEYMGMT_FUNCTIONS[ML_DSA_87]),
                                           {0}};
static const OSSL_ALGORITHM KEMS[] = {
    KEM(512, 1, KEM_FUNCTIONS), KEM(768, 2, KEM_FUNCTIONS), KEM(1024, 3, KEM_FUNCTIONS), {0}};
static const OSSL_ALGORITHM SIGNATURES[] = {DSA(44, 17, SIGNATURE_FUNCTIONS),
                                            DSA(65, 18, SIGNATURE_FUNCTIONS),
                                            DSA(87, 19, SIGNATURE_FUNCTIONS),
                                            {0}};
static const OSSL_ALGORITHM EXCHANGES[] = {CURVE(EXCHANGE_FUNCTIONS), {0}};

static const OSSL_ITEM OWN_REASONS[] = {
    {REASON_ARGUMENT, "invalid argument"},
    {REASON_MISSING_KEY, "the key lacks a part that this needs"},
    {REASON_KEY_IS_SET, "a key cannot be changed once it is set"},
    {REASON_SMALL_BUFFER, "an output buffer is too small"},
    {REASON_LONG_MESSAGE, "the message is too long"},
    {REASON_RANDOM, "OpenSSL's random generator failed"},
    {REASON_LOG, "the log cannot be opened"},
    {REASON_PIN, "the token's PIN is wrong or missing"},
    {REASON_TOKEN, "the token's key cannot be used"},
    {REASON_STAYS_IN_TOKEN, "the private key cannot leave its token"},
    {0, NULL}};

const char *describe_reason(int reason) {
  for (const OSSL_ITEM *item = OWN_REASONS; item->ptr; item++) {
    if (item->id == (unsigned)reason) return item->ptr;
  }
  return kyanite_describe((kyanite_status)reason);
}

/* Every failing kyanite_status is below KYANITE_OK. */
static OSSL_ITEM reasons[KYANITE_OK + sizeof OWN_REASONS / sizeof OWN_REASONS[0]];

static void list_reasons(void) {
  OSSL_ITEM *item = reasons;
  for (unsigned status = 1; status < KYANITE_OK; status++) {
    *item++ = (OSSL_ITEM){status, (void *)kyanite_describe((kyanite_status)status)};
  }
  memcpy(item, OWN_REASONS, sizeof OWN_REASONS);
}

static const OSSL_ITEM *get_reasons(void *context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)context;
  pthread_once(&once, list_reasons);
  return reasons;
}

outcome failure(int reason, const char *format, ...) {
  outcome result = {reason, ""};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.detail, sizeof result.detail, format, arguments);
  va_end(arguments);
  return result;
}

static void set_error(const provider_context *provider, int reason, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  provider->host.new_error(provider->host.handle);
  provider->host.set_error(provider->host.handle, (uint32_t)reason, format, arguments);
  va_end(arguments);
}

int report(const provider_context *provider, outcome result) {
  if (result.reason == KYANITE_OK) return 1;
  set_error(provider, result.reason, "%s", result.detail);
  return 0;
}

outcome random_bytes(const provider_context *provider, uint8_t *bytes, size_t length) {
  if (host_random(&provider->host, bytes, length)) return SUCCESS;
  return failure(REASON_RANDOM, "%zu bytes", length);
}

int read_exactly(const provider_context *provider, const OSSL_PARAM params[], const char *name,
                 uint8_t *bytes, size_t length, bool *given) {
  const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
  const void *data = NULL;
  size_t found = 0;
  if (!param) return 1;
  if (!OSSL_PARAM_get_octet_string_ptr(param, &data, &found) || !data) {
    return report(provider, failure(REASON_ARGUMENT, "%s must be a string of bytes", name));
  }
  if (found != length) {
    return report(provider,
                  failure(KYANITE_ERR_LENGTH, "%s has %zu bytes, not %zu", name, found, length));
  }
  memcpy(bytes, data, length);
  *given = true;
  return 1;
}

const OSSL_PARAM *locate_filled(const OSSL_PARAM params[], const char *name) {
  const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
  return param && param->data_type == OSSL_PARAM_OCTET_STRING && !param->data_size ? NULL : param;
}

int put_number(OSSL_PARAM params[], const char *name, size_t value) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, name);
  return !param || OSSL_PARAM_set_size_t(param, value);
}

static const OSSL_ALGORITHM *query_operation(void *context, int operation, int *no_cache) {
  const provider_context *provider = context;
  *no_cache = 0;
  if (!provider->host.is_supported) return NULL;
  switch (operation) {
    case OSSL_OP_KEYMGMT: return provider->offers_x25519 ? KEY_TYPES : KEY_TYPES + 1;
    case OSSL_OP_KEYEXCH: return provider->offers_x25519 ? EXCHANGES : NULL;
    case OSSL_OP_KEM: return KEMS;
    case OSSL_OP_SIGNATURE: return SIGNATURES;
    case OSSL_OP_DECODER: return DECODERS;
    /* Beside another provider's, these would be preferred for all of the program's hashing. */
    case OSSL_OP_DIGEST: return host_lacks_digest(&provider->host, "SHAKE256") ? DIGESTS : NULL;
    default: return NULL;
  }
}

static const OSSL_PARAM *gettable_params(void *context) {
  static const OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
                                      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
                                      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
                                      OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL), OSSL_PARAM_END};
  (void)context;
  return params;
}

static int get_params(void *context, OSSL_PARAM params[]) {
  OSSL_PARAM *name = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_NAME);
  OSSL_PARAM *version = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_VERSION);
  OSSL_PARAM *build = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_BUILDINFO);
  OSSL_PARAM *status = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_STATUS);
  const provider_context *provider = context;
  return (!name || OSSL_PARAM_set_utf8_ptr(name, "Kyanite")) &&
         (!version || OSSL_PARAM_set_utf8_ptr(version, KYANITE_PROVIDER_VERSION)) &&
         (!build || OSSL_PARAM_set_utf8_ptr(build, "for OpenSSL 3.5 or later")) &&
         (!status || OSSL_PARAM_set_int(status, provider->host.is_supported));
}

static int self_test(void *provider) { return report(provider, device_self_test(provider)); }

static void teardown(void *context) {
  provider_context *provider = context;
  device_detach();
  if (provider->log >= 0) close(provider->log);
  OPENSSL_free(provider);
}

/* Read at the start: a server may clear its workers' environment. */
static const char *chosen_device(const provider_context *provider) {
  const char *name = secure_getenv(DEVICE_VARIABLE);
  return name && *name ? name : host_setting(&provider->host, "device");
}

/* The core is not asked: every program that loads the provider would have to open it, and one that
 * could not would go on in software. */
static bool wants_x25519(const provider_context *provider) {
  const char *setting = host_setting(&provider->host, "x25519");
  if (!setting) return KYANITE_PROVIDER_X25519;
  /* OpenSSL's own words for no. A mistyped one must not quietly move X25519 into software. */
  static const char *const NO[] = {"0", "no", "false", "off"};
  for (size_t i = 0; i < sizeof NO / sizeof NO[0]; i++) {
    if (strcasecmp(setting, NO[i]) == 0) return false;
  }
  return true;
}

static const OSSL_DISPATCH PROVIDER_FUNCTIONS[] = {
    FUNCTION(PROVIDER_TEARDOWN, teardown),
    FUNCTION(PROVIDER_GETTABLE_PARAMS, gettable_params),
    FUNCTION(PROVIDER_GET_PARAMS, get_params),
    FUNCTION(PROVIDER_QUERY_OPERATION, query_operation),
    FUNCTION(PROVIDER_GET_REASON_STRINGS, get_reasons),
    FUNCTION(PROVIDER_GET_CAPABILITIES, get_capabilities),
    FUNCTION(PROVIDER_SELF_TEST, self_test),
    OSSL_DISPATCH_END};

/* A missing core or log fails each operation. If it failed the load, software could take over.
 *
 * An OpenSSL before 3.5 has no such software. It is offered nothing, and goes on with its work. */
__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **context) {
  provider_context *provider = OPENSSL_zalloc(sizeof *provider);
  if (!provider) return 0;
  if (!host_connect(&provider->host, handle, in) || !device_attach(chosen_device(provider))) {
    OPENSSL_free(provider);
    return 0;
  }
  provider->offers_x25519 = wants_x25519(provider);
  log_open(provider); /* Now, since a server may later change its folder or give up its rights. */
  *out = PROVIDER_FUNCTIONS;
  *context = provider;
  return 1;
}
