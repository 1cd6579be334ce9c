/* What the parts of the OpenSSL provider share: its context, the parameter sets and errors. */
#ifndef KYANITE_PROVIDER_H
#define KYANITE_PROVIDER_H

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>

#include "host.h"
#include "kyanite.h"

#if !OPENSSL_VERSION_PREREQ(3, 5)
#error "the provider needs the headers of OpenSSL 3.5 or later"
#endif

#define PROPERTIES "provider=kyanite"
#define FUNCTION(id, function) {OSSL_FUNC_##id, (void (*)(void))(function)}

typedef enum { SCHEME_KEM, SCHEME_DSA, SCHEME_X25519 } scheme_kind;

typedef struct {
  const char *name, *oid;
  scheme_kind scheme;
  unsigned level; /* A kyanite_kem or a kyanite_dsa. */
  unsigned security_category, security_bits;
  const char *tls_name;
  unsigned tls_code;
} parameter_set;

enum { ML_KEM_512, ML_KEM_768, ML_KEM_1024, ML_DSA_44, ML_DSA_65, ML_DSA_87, X25519, SET_COUNT };
extern const parameter_set SETS[SET_COUNT];

/* The reason of an OpenSSL error is a kyanite_status, or one of these. */
enum {
  REASON_ARGUMENT = 0x100,
  REASON_MISSING_KEY,
  REASON_KEY_IS_SET,
  REASON_SMALL_BUFFER,
  REASON_LONG_MESSAGE,
  REASON_RANDOM,
  REASON_LOG,
  REASON_PIN,
  REASON_TOKEN,
  REASON_STAYS_IN_TOKEN
};

/* How a step ended, before OpenSSL is told. The detail never holds secret bytes. */
typedef struct {
  int reason; /* KYANITE_OK for success. */
  char detail[1024];
} outcome;

#define SUCCESS ((outcome){KYANITE_OK, ""})

/* The provider as one library context has loaded it. */
typedef struct {
  host_library host;
  bool offers_x25519;
  int log;           /* A file descriptor, or -1. */
  outcome log_state; /* Why the log that was asked for is not open. */
} provider_context;

__attribute__((format(printf, 2, 3))) outcome failure(int reason, const char *format, ...);

const char *describe_reason(int reason);

/* Returns 1 for success. Otherwise it puts an error in OpenSSL's queue, and returns 0. */
int report(const provider_context *provider, outcome result);

outcome random_bytes(const provider_context *provider, uint8_t *bytes, size_t length);

/* Reads a parameter of exactly `length` bytes if `params` has it, and then sets `*given`. */
int read_exactly(const provider_context *provider, const OSSL_PARAM params[], const char *name,
                 uint8_t *bytes, size_t length, bool *given);

/* The parameter of this name, or null if it is absent or an empty string of bytes. */
const OSSL_PARAM *locate_filled(const OSSL_PARAM params[], const char *name);

/* Answers with `value` if `params` asks for this name. */
int put_number(OSSL_PARAM params[], const char *name, size_t value);

OSSL_FUNC_provider_get_capabilities_fn get_capabilities;

#define KEYMGMT_FUNCTION_COUNT 21
extern const OSSL_DISPATCH KEYMGMT_FUNCTIONS[SET_COUNT][KEYMGMT_FUNCTION_COUNT];
extern const OSSL_DISPATCH KEM_FUNCTIONS[], SIGNATURE_FUNCTIONS[], EXCHANGE_FUNCTIONS[];
extern const OSSL_ALGORITHM DIGESTS[];
/* Null in a build without named/, which has no tokens. */
extern const OSSL_ALGORITHM DECODERS[] __attribute__((weak, visibility("hidden")));

#endif
