/* The host is the libcrypto that loaded the provider.
 *
 * It need not be the one that the provider is linked with: a process may hold several, as Python
 * does with pyca/cryptography. So the linked one serves only for what needs no state, such as
 * parameters and buffers. It never gets the host's context, and never reads OPENSSL_CONF. */
#ifndef KYANITE_PROVIDER_HOST_H
#define KYANITE_PROVIDER_HOST_H

#include <openssl/core_dispatch.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <stdbool.h>

typedef struct {
  const OSSL_CORE_HANDLE *handle;
  bool is_supported; /* Whether it is OpenSSL 3.5 or later. */
  OSSL_LIB_CTX *library;
  OSSL_FUNC_core_get_params_fn *get_params;
  OSSL_FUNC_core_new_error_fn *new_error;
  OSSL_FUNC_core_vset_error_fn *set_error;
  OSSL_FUNC_get_user_entropy_fn *get_entropy;
  OSSL_FUNC_cleanup_user_entropy_fn *free_entropy;
  OSSL_FUNC_BIO_read_ex_fn *read;
  OSSL_FUNC_BIO_gets_fn *read_line;
  /* The host's own public functions, or null if it was linked in and hides its symbols. */
  __typeof__(RAND_priv_bytes_ex) *random_bytes;
  __typeof__(OSSL_PROVIDER_do_all) *each_provider;
  __typeof__(OSSL_PROVIDER_query_operation) *query;
  __typeof__(OSSL_PROVIDER_unquery_operation) *end_query;
} host_library;

/* Fills `host` from what OpenSSL gives a provider as it starts. */
bool host_connect(host_library *host, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in);

/* A text that OpenSSL or the provider's section of the configuration gives, or null. */
const char *host_setting(const host_library *host, const char *name);

/* Draws from the application's generator, or from its seed source if the host hides the first. */
bool host_random(const host_library *host, uint8_t *bytes, size_t length);

/* Whether it is known that no other active provider has this digest. */
bool host_lacks_digest(const host_library *host, const char *name);

#endif
