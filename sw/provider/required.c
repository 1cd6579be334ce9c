/* The same library is also a configuration module, which insists that the provider is active.
 *
 * OpenSSL skips a provider that it cannot load or start, but not a configuration module. */
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/provider.h>

#include "provider.h"

/* By assembler names, as libcrypto's headers declare an unrelated OPENSSL_init. */
__attribute__((visibility("default"))) conf_init_func require_provider __asm__("OPENSSL_init");
__attribute__((visibility("default"))) conf_finish_func finish_module __asm__("OPENSSL_finish");

int require_provider(CONF_IMODULE *module, const CONF *configuration) {
  (void)module;
  if (OSSL_PROVIDER_available(NCONF_get0_libctx(configuration), "kyanite")) return 1;
  ERR_raise_data(ERR_LIB_PROV, ERR_R_INIT_FAIL, "the kyanite provider is not active. %s",
                 last_start.detail);
  return 0;
}

/* Without it, OpenSSL leaves an error in the queue. */
void finish_module(CONF_IMODULE *module) { (void)module; }
