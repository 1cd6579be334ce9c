/* Tells libssl about the groups and signature algorithms.
 *
 * libssl ignores the default provider's entry for an algorithm that is fetched from elsewhere. The
 * hybrid groups remain the default provider's, which fetches their halves by name. */
#include <openssl/prov_ssl.h>
#include <string.h>
#include <strings.h>

#include "provider.h"

#define TEXT(name, value) OSSL_PARAM_utf8_string(name, (char *)(value), strlen(value))

static int describe(const parameter_set *set, OSSL_CALLBACK *callback, void *argument) {
  unsigned code = set->tls_code, bits = set->security_bits, is_kem = set->scheme == SCHEME_KEM;
  /* X25519 is older than the others, and serves every version of TLS and of DTLS. */
  const bool classical = set->scheme == SCHEME_X25519;
  int oldest = classical ? TLS1_VERSION : TLS1_3_VERSION, unbounded = 0, never = -1;
  int oldest_dtls = classical ? DTLS1_VERSION : never, newest_dtls = classical ? unbounded : never;
  const OSSL_PARAM group[] = {TEXT(OSSL_CAPABILITY_TLS_GROUP_NAME, set->tls_name),
                              TEXT(OSSL_CAPABILITY_TLS_GROUP_NAME_INTERNAL, set->name),
                              TEXT(OSSL_CAPABILITY_TLS_GROUP_ALG, set->name),
                              OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_ID, &code),
                              OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS, &bits),
                              OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_IS_KEM, &is_kem),
                              OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_TLS, &oldest),
                              OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_TLS, &unbounded),
                              OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_DTLS, &oldest_dtls),
                              OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_DTLS, &newest_dtls),
                              OSSL_PARAM_END};
  const OSSL_PARAM sigalg[] = {TEXT(OSSL_CAPABILITY_TLS_SIGALG_IANA_NAME, set->tls_name),
                               TEXT(OSSL_CAPABILITY_TLS_SIGALG_NAME, set->name),
                               TEXT(OSSL_CAPABILITY_TLS_SIGALG_OID, set->oid),
                               OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_SIGALG_CODE_POINT, &code),
                               OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_SIGALG_SECURITY_BITS, &bits),
                               OSSL_PARAM_int(OSSL_CAPABILITY_TLS_SIGALG_MIN_TLS, &oldest),
                               OSSL_PARAM_int(OSSL_CAPABILITY_TLS_SIGALG_MAX_TLS, &unbounded),
                               OSSL_PARAM_int(OSSL_CAPABILITY_TLS_SIGALG_MIN_DTLS, &never),
                               OSSL_PARAM_int(OSSL_CAPABILITY_TLS_SIGALG_MAX_DTLS, &never),
                               OSSL_PARAM_END};
  return callback(set->scheme == SCHEME_DSA ? sigalg : group, argument);
}

int get_capabilities(void *context, const char *capability, OSSL_CALLBACK *callback,
                     void *argument) {
  const bool groups = strcasecmp(capability, "TLS-GROUP") == 0;
  const provider_context *provider = context;
  if (!provider->host.is_supported) return 1;
  if (!groups && strcasecmp(capability, "TLS-SIGALG") != 0) return 0;
  for (const parameter_set *set = SETS; set < SETS + SET_COUNT; set++) {
    if (set->scheme == SCHEME_X25519 && !provider->offers_x25519) continue;
    if ((set->scheme != SCHEME_DSA) == groups && !describe(set, callback, argument)) return 0;
  }
  return 1;
}
