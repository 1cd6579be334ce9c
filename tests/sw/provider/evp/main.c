/* The provider through OpenSSL's C interface, with the default provider as the oracle. The argument
 * names one test. OPENSSL_CONF loads the provider. */
#include "calls.h"

int main(int count, char **arguments) {
  const struct {
    const char *name;
    void (*run)(void);
  } tests[] = {{"keys", test_keys},
               {"bad_keys", test_bad_keys},
               {"encapsulation", test_encapsulation},
               {"signature_options", test_signature_options},
               {"streaming", test_streaming},
               {"threads", test_threads},
               {"fork", test_fork},
               {"random", test_random},
               {"empty_parameters", test_empty_parameters},
               {"self_test", test_self_test},
               {"failed_self_test", test_failed_self_test},
               {"digests", test_digests},
               {"cleansing", test_cleansing}};
  CHECK(count == 2 && CRYPTO_set_mem_functions(allocate, NULL, release));
  for (size_t i = 0; i < sizeof tests / sizeof tests[0]; i++) {
    if (strcmp(arguments[1], tests[i].name)) continue;
    tests[i].run();
    puts("passed");
  }
  return 0;
}
