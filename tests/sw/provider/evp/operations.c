/* Encapsulation, signatures, hashes and self-tests. */
#include "calls.h"

void test_encapsulation(void) {
  EVP_PKEY *key = generate(CORE, KEM, NULL), *other = generate(CORE, KEM, NULL);
  CHECK(EVP_PKEY_eq(key, other) == 0);
  bytes m = pattern(32, 5), ours, theirs;
  bytes c = encapsulate(CORE, key, PARAMS(BYTES("ikme", m)), &ours);
  CHECK(c.length && same(c, encapsulate(SOFTWARE, key, PARAMS(BYTES("ikme", m)), &theirs)));
  CHECK(same(ours, theirs) && same(decapsulate(CORE, key, c), theirs));
  CHECK(!same(encapsulate(CORE, key, NULL, &ours), encapsulate(CORE, key, NULL, &ours)));
  c.data[0] ^= 1;
  CHECK(same(decapsulate(CORE, key, c), decapsulate(SOFTWARE, key, c)) && !ERR_peek_error());
  c.length--;
  REFUSED(decapsulate(CORE, key, c).length, "wrong length");

  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, CORE);
  CHECK(EVP_PKEY_encapsulate_init(context, PARAMS(BYTES("ikme", m))) == 1);
  REFUSED(EVP_PKEY_encapsulate(context, c.data, &c.length, ours.data, &ours.length) == 1, "small");
  c.length++;
  for (int use = 0; use < 2; use++) {
    CHECK(EVP_PKEY_encapsulate(context, c.data, &c.length, ours.data, &ours.length) == 1);
    CHECK(same(ours, theirs) == (use == 0));
  }
  ours.length--;
  CHECK(EVP_PKEY_decapsulate_init(context, NULL) == 1);
  REFUSED(EVP_PKEY_decapsulate(context, ours.data, &ours.length, c.data, c.length) == 1, "small");
  EVP_PKEY_CTX_free(context), EVP_PKEY_free(key), EVP_PKEY_free(other);
}

void test_signature_options(void) {
  bytes seed = pattern(32, 1), rnd = pattern(32, 2), context = pattern(255, 3);
  bytes message = pattern(64, 4), nothing = pattern(0, 0);
  EVP_PKEY *key = generate(CORE, DSA, PARAMS(BYTES("seed", seed)));
  OSSL_PARAM *options[] = {PARAMS(FLAG("deterministic", 1), BYTES("context-string", context)),
                           PARAMS(FLAG("deterministic", 1), FLAG("message-encoding", 0)),
                           PARAMS(FLAG("deterministic", 1), FLAG("mu", 1)),
                           PARAMS(BYTES("test-entropy", rnd), BYTES("context-string", nothing))};
  bytes sig;
  for (int i = 0; i < 4; i++) {
    sig = sign(CORE, key, options[i], message);
    CHECK(sig.length && same(sig, sign(SOFTWARE, key, options[i], message)));
    CHECK(verify(CORE, key, options[i], message, sig) == 1);
    if (i < 3) REFUSED(verify(CORE, key, NULL, message, sig), "does not verify");
  }
  sig.length--;
  REFUSED(verify(CORE, key, NULL, message, sig), "wrong length");
  sig = sign(CORE, key, NULL, nothing);
  CHECK(verify(SOFTWARE, key, NULL, nothing, sig) == 1);
  CHECK(!same(sig, sign(SOFTWARE, key, PARAMS(FLAG("deterministic", 1)), nothing)));

  REFUSED(sign(CORE, key, PARAMS(FLAG("mu", 1)), seed).length, "wrong length");
  context.length = 256;
  REFUSED(sign(CORE, key, PARAMS(BYTES("context-string", context)), message).length, "too long");
  EVP_MD_CTX *md = EVP_MD_CTX_new();
  REFUSED(EVP_DigestSignInit_ex(md, NULL, "SHA256", NULL, CORE, key, NULL) == 1, "argument");
  CHECK(EVP_DigestSignInit_ex(md, NULL, NULL, NULL, CORE, key, NULL) == 1);
  sig.length--;
  REFUSED(EVP_DigestSign(md, sig.data, &sig.length, message.data, message.length) == 1, "small");
  EVP_MD_CTX_free(md), EVP_PKEY_free(key);
}

void test_streaming(void) {
  bytes seed = pattern(32, 1), message = pattern(1000, 4), sig = {sizeof sig.data, {0}};
  const unsigned char *rest = message.data + 137;
  EVP_PKEY *key = generate(CORE, DSA, PARAMS(BYTES("seed", seed)));
  OSSL_PARAM *fixed = PARAMS(FLAG("deterministic", 1));
  bytes expected = sign(SOFTWARE, key, fixed, message);

  EVP_MD_CTX *md = EVP_MD_CTX_new(), *copy = EVP_MD_CTX_new();
  CHECK(EVP_DigestSignInit_ex(md, NULL, NULL, NULL, CORE, key, fixed) == 1);
  CHECK(EVP_DigestSignUpdate(md, message.data, 137) && EVP_MD_CTX_copy_ex(copy, md));
  REFUSED(EVP_DigestSignUpdate(md, rest, (size_t)1 << 30), "too long");
  CHECK(EVP_DigestSignUpdate(md, rest, 5) && EVP_DigestSignUpdate(copy, rest, 863));
  CHECK(EVP_DigestSignFinal(copy, sig.data, &sig.length) == 1 && same(sig, expected));
  EVP_MD_CTX_reset(md);
  CHECK(EVP_DigestVerifyInit_ex(md, NULL, NULL, NULL, CORE, key, NULL) == 1);
  CHECK(EVP_DigestVerifyUpdate(md, rest, 5) && EVP_DigestVerifyInit(md, NULL, NULL, NULL, NULL));
  CHECK(EVP_DigestVerifyUpdate(md, message.data, 137));
  REFUSED(EVP_DigestVerifyFinal(md, sig.data, sig.length), "does not verify");
  CHECK(EVP_DigestVerifyUpdate(md, rest, 863));
  CHECK(EVP_DigestVerifyFinal(md, sig.data, sig.length) == 1);

  EVP_SIGNATURE *right = EVP_SIGNATURE_fetch(NULL, DSA, CORE);
  EVP_SIGNATURE *wrong = EVP_SIGNATURE_fetch(NULL, "ML-DSA-65", CORE);
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, CORE);
  CHECK(EVP_PKEY_sign_message_init(context, wrong, NULL) != 1);
  CHECK(EVP_PKEY_sign_message_init(context, right, fixed) == 1);
  CHECK(EVP_PKEY_sign_message_update(context, message.data, 137) == 1);
  CHECK(EVP_PKEY_sign_message_update(context, rest, 863) == 1);
  sig = (bytes){sizeof sig.data, {0}};
  CHECK(EVP_PKEY_sign_message_final(context, sig.data, &sig.length) == 1 && same(sig, expected));
  CHECK(EVP_PKEY_verify_message_init(context, right, NULL) == 1);
  CHECK(EVP_PKEY_verify_message_update(context, message.data, message.length) == 1);
  REFUSED(EVP_PKEY_verify_message_final(context), "wrong length");
  CHECK(EVP_PKEY_CTX_set_signature(context, sig.data, sig.length) == 1);
  CHECK(EVP_PKEY_verify_message_final(context) == 1);
  EVP_PKEY_CTX_free(context), EVP_SIGNATURE_free(right), EVP_SIGNATURE_free(wrong);
  EVP_MD_CTX_free(md), EVP_MD_CTX_free(copy), EVP_PKEY_free(key);
}

static int passes_self_test(void) {
  CHECK(OSSL_PROVIDER_available(NULL, "kyanite"));
  OSSL_PROVIDER *provider = OSSL_PROVIDER_load(NULL, "kyanite");
  const int passed = OSSL_PROVIDER_self_test(provider);
  OSSL_PROVIDER_unload(provider);
  return passed;
}

void test_self_test(void) { CHECK(passes_self_test()); }

void test_failed_self_test(void) {
  REFUSED(passes_self_test(), "self-test has failed");
  REFUSED(generate(NULL, KEM, NULL), "self-test has failed");
}

/* The later squeezes outrun what the first one drew. */
static bytes digest(OSSL_LIB_CTX *library, const char *name) {
  EVP_MD *type = EVP_MD_fetch(library, name, NULL);
  EVP_MD_CTX *md = EVP_MD_CTX_new(), *copy = EVP_MD_CTX_new();
  bytes message = pattern(300, 1), out = {sizeof out.data, {0}};
  const char *where = OSSL_PROVIDER_get0_name(EVP_MD_get0_provider(type));
  CHECK((strcmp(where, "default") == 0) == (library == NULL));
  out.data[4999] = (unsigned char)EVP_MD_get_block_size(type);
  CHECK(EVP_DigestInit_ex(md, type, NULL) && EVP_DigestUpdate(md, message.data, 7));
  CHECK(EVP_MD_CTX_copy_ex(copy, md) && EVP_DigestUpdate(copy, message.data, message.length));
  if (!EVP_MD_xof(type)) {
    CHECK(EVP_DigestFinal_ex(copy, out.data, NULL));
  } else {
    CHECK(EVP_DigestFinalXOF(md, out.data, 200));
    for (int i = 1; i <= 4; i++) CHECK(EVP_DigestSqueeze(copy, out.data + 700 * i, 700));
  }
  EVP_MD_CTX_free(md), EVP_MD_CTX_free(copy), EVP_MD_free(type);
  return out;
}

/* The provider hashes only in a library context where no other one does. */
void test_digests(void) {
  const char *names[] = {"SHA3-256", "SHA3-512", "SHAKE128", "SHAKE-256"};
  OSSL_LIB_CTX *alone = OSSL_LIB_CTX_new();
  OSSL_PROVIDER *provider = OSSL_PROVIDER_load(alone, getenv("MODULE"));
  for (int i = 0; i < 4; i++) CHECK(same(digest(alone, names[i]), digest(NULL, names[i])));
  OSSL_PROVIDER_unload(provider), OSSL_LIB_CTX_free(alone);
}
