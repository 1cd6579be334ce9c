#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <stdio.h>
#include <string.h>

#define STRENGTH_BITS 256

typedef void function(void);

/* POSIX lets a function's address pass through void *, and ISO C has no cast for that. */
typedef union {
  function *code;
  void *data;
} address;

static function *offered(const OSSL_DISPATCH *in, int id) {
  while (in->function_id && in->function_id != id) in++;
  return in->function;
}

/* The function of this name in the same file as `neighbour`, or null. */
static function *exported(function *neighbour, const char *name) {
  Dl_info home, place;
  if (!dladdr((address){neighbour}.data, &home)) return NULL;
  /* The program itself cannot be opened by name, but its symbols are found first. */
  void *file = dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const address found = {.data = dlsym(file ? file : RTLD_DEFAULT, name)};
  if (file) dlclose(file);
  return dladdr(found.data, &place) && place.dli_fbase == home.dli_fbase ? found.code : NULL;
}

const char *host_setting(const host_library *host, const char *name) {
  char *text = NULL;
  OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(name, &text, 0), OSSL_PARAM_END};
  return host->get_params(host->handle, params) ? text : NULL;
}

static bool is_supported(const char *version) {
  unsigned major, minor;
  return version && sscanf(version, "%u.%u", &major, &minor) == 2 && (major > 3 || minor >= 5);
}

#define OFFERED(id, name) ((OSSL_FUNC_##name##_fn *)offered(in, OSSL_FUNC_##id))
#define EXPORTED(name) ((__typeof__(name) *)exported((function *)get_params, #name))

bool host_connect(host_library *host, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in) {
  OSSL_FUNC_core_get_params_fn *get_params = OFFERED(CORE_GET_PARAMS, core_get_params);
  OSSL_FUNC_core_get_libctx_fn *get_library = OFFERED(CORE_GET_LIBCTX, core_get_libctx);
  if (!get_params || !get_library) return false;
  *host = (host_library){.handle = handle,
                         .get_params = get_params,
                         .library = (OSSL_LIB_CTX *)get_library(handle),
                         .new_error = OFFERED(CORE_NEW_ERROR, core_new_error),
                         .set_error = OFFERED(CORE_VSET_ERROR, core_vset_error),
                         .get_entropy = OFFERED(GET_USER_ENTROPY, get_user_entropy),
                         .free_entropy = OFFERED(CLEANUP_USER_ENTROPY, cleanup_user_entropy),
                         .read = OFFERED(BIO_READ_EX, BIO_read_ex),
                         .read_line = OFFERED(BIO_GETS, BIO_gets),
                         .random_bytes = EXPORTED(RAND_priv_bytes_ex),
                         .each_provider = EXPORTED(OSSL_PROVIDER_do_all),
                         .query = EXPORTED(OSSL_PROVIDER_query_operation),
                         .end_query = EXPORTED(OSSL_PROVIDER_unquery_operation)};
  host->is_supported = is_supported(host_setting(host, OSSL_PROV_PARAM_CORE_VERSION));
  return host->new_error && host->set_error && host->read && host->read_line;
}

bool host_random(const host_library *host, uint8_t *bytes, size_t length) {
  if (host->random_bytes) {
    return host->random_bytes(host->library, bytes, length, STRENGTH_BITS) == 1;
  }
  if (!host->get_entropy || !host->free_entropy) return false;
  uint8_t *entropy = NULL;
  /* Nothing conditions these bytes, so every bit must be a bit of entropy. */
  const size_t given = host->get_entropy(host->handle, &entropy, (int)(8 * length), length, length);
  if (given == length) memcpy(bytes, entropy, length);
  if (given) host->free_entropy(host->handle, entropy, given);
  return given == length;
}

typedef struct {
  const host_library *host;
  const char *name;
  bool found;
} search;

static int look_for_digest(OSSL_PROVIDER *other, void *context) {
  search *wanted = context;
  int no_cache;
  const OSSL_ALGORITHM *digests = wanted->host->query(other, OSSL_OP_DIGEST, &no_cache);
  for (const OSSL_ALGORITHM *each = digests; each && each->algorithm_names; each++) {
    if (strstr(each->algorithm_names, wanted->name)) wanted->found = true;
  }
  wanted->host->end_query(other, OSSL_OP_DIGEST, digests);
  return 1;
}

bool host_lacks_digest(const host_library *host, const char *name) {
  /* The search asks this provider too, which then has none. */
  static _Thread_local bool searching;
  if (searching || !host->each_provider || !host->query || !host->end_query) return false;
  search wanted = {host, name, false};
  searching = true;
  const int finished = host->each_provider(host->library, look_for_digest, &wanted);
  searching = false;
  return finished && !wanted.found;
}
