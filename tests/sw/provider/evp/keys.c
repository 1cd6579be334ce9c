/* Making, importing and checking keys. */
#include "calls.h"

static void check_same_key(EVP_PKEY *ours, const EVP_PKEY *theirs) {
  CHECK(ours && !strcmp(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(ours)), "kyanite"));
  CHECK(same(part(ours, "pub"), part(theirs, "pub")));
  CHECK(same(part(ours, "priv"), part(theirs, "priv")));
  CHECK(EVP_PKEY_eq(ours, theirs) == 1);
  CHECK(EVP_PKEY_get_bits(ours) == EVP_PKEY_get_bits(theirs));
  CHECK(EVP_PKEY_get_security_bits(ours) == EVP_PKEY_get_security_bits(theirs));
  CHECK(strstr(EVP_PKEY_get0_description(ours), EVP_PKEY_get0_type_name(theirs)));
  CHECK(EVP_PKEY_get_size(ours) == EVP_PKEY_get_size(theirs));
  EVP_PKEY_free(ours);
}

void test_keys(void) {
  const char *names[] = {KEM, "ML-KEM-768", "ML-KEM-1024", DSA, "ML-DSA-65", "ML-DSA-87"};
  for (unsigned i = 0; i < 6; i++) {
    const char *name = names[i];
    bytes seed = pattern(i < 3 ? 64 : 32, i);
    EVP_PKEY *theirs = generate(SOFTWARE, name, PARAMS(BYTES("seed", seed)));
    bytes pub = part(theirs, "pub"), priv = part(theirs, "priv");
    EVP_PKEY *ours = generate(CORE, name, PARAMS(BYTES("seed", seed)));
    EVP_PKEY *copy = EVP_PKEY_dup(ours);
    check_same_key(ours, theirs);
    CHECK(same(part(copy, "seed"), seed) && is_valid(copy));
    check_same_key(copy, theirs);
    check_same_key(import(name, PARAMS(BYTES("seed", seed))), theirs);
    check_same_key(import(name, PARAMS(BYTES("priv", priv))), theirs);

    pub.data[pub.length - 1] ^= 1;
    EVP_PKEY *other = import(name, PARAMS(BYTES("pub", pub)));
    CHECK(other && EVP_PKEY_eq(other, theirs) == 0 && part(other, "priv").length == 0);
    REFUSED(EVP_PKEY_set1_encoded_public_key(other, pub.data, pub.length) == 1, "once it is set");
    EVP_PKEY_free(other);
    EVP_PKEY_free(theirs);
  }
}

void test_bad_keys(void) {
  bytes seed = pattern(64, 1), secret, message = pattern(3, 0);
  EVP_PKEY *kem = generate(SOFTWARE, KEM, PARAMS(BYTES("seed", seed)));
  bytes ek = part(kem, "pub"), dk = part(kem, "priv"), bad = ek;
  bad.data[0] = bad.data[1] = 0xFF;
  REFUSED(import(KEM, PARAMS(BYTES("pub", bad))), "not below 3329");
  REFUSED(import(KEM, PARAMS(BYTES("seed", seed), BYTES("pub", bad))), "do not belong");
  bad = dk, bad.data[bad.length - 33] ^= 1;
  REFUSED(import(KEM, PARAMS(BYTES("priv", bad))), "embedded hash");
  bad = dk, bad.data[bad.length - 1] ^= 1;
  REFUSED(import(KEM, PARAMS(BYTES("seed", seed), BYTES("priv", bad))), "do not belong");
  bad = dk, memset(bad.data, 0, 384);
  REFUSED(import(KEM, PARAMS(BYTES("priv", bad))), "do not belong");

  /* A whole pair is refused when it is used, each time, and by a copy too. */
  EVP_PKEY *pair = import(KEM, PARAMS(BYTES("priv", bad), BYTES("pub", ek)));
  EVP_PKEY *copy = EVP_PKEY_dup(pair);
  bytes c = encapsulate(SOFTWARE, kem, NULL, &secret);
  for (int i = 0; i < 3; i++) REFUSED(decapsulate(CORE, i ? pair : copy, c).length, "belong");
  REFUSED(is_valid(pair), "do not belong");
  EVP_PKEY_free(pair), EVP_PKEY_free(copy);

  ek.length--, dk.length++, seed.length = 32;
  REFUSED(import(KEM, PARAMS(BYTES("pub", ek))), "wrong length");
  REFUSED(import(KEM, PARAMS(BYTES("priv", dk))), "wrong length");
  REFUSED(generate(CORE, KEM, PARAMS(BYTES("seed", seed))), "wrong length");
  REFUSED(import(KEM, PARAMS(FLAG("pub", 1))), "invalid argument");
  REFUSED(import(KEM, PARAMS(FLAG("other", 1))), "lacks a part");

  EVP_PKEY *dsa = generate(SOFTWARE, DSA, PARAMS(BYTES("seed", seed)));
  bytes pk = part(dsa, "pub"), sk = part(dsa, "priv");
  bad = sk, bad.data[128] = 0xFF;
  REFUSED(import(DSA, PARAMS(BYTES("priv", bad))), "out of range");
  bad = sk, bad.data[bad.length - 1] ^= 1;
  REFUSED(import(DSA, PARAMS(BYTES("priv", bad))), "do not belong");
  pk.data[40] ^= 1;
  pair = import(DSA, PARAMS(BYTES("priv", sk), BYTES("pub", pk)));
  copy = import(DSA, PARAMS(BYTES("pub", pk)));
  REFUSED(sign(CORE, pair, NULL, message).length, "do not belong");
  REFUSED(sign(CORE, copy, NULL, message).length, "lacks a part");
  EVP_PKEY_free(pair), EVP_PKEY_free(copy), EVP_PKEY_free(kem), EVP_PKEY_free(dsa);
}

void test_empty_parameters(void) {
  const char *parts[] = {"seed", "priv", "pub"};
  bytes nothing = pattern(0, 0);
  for (int kem = 0; kem < 2; kem++) {
    const char *name = kem ? KEM : DSA;
    EVP_PKEY *theirs = generate(SOFTWARE, name, NULL);
    for (int i = 0; i < 3; i++) {
      bytes given = part(theirs, parts[i]);
      OSSL_PARAM *params = PARAMS(BYTES(parts[i], given), BYTES(parts[(i + 1) % 3], nothing),
                                  BYTES(parts[(i + 2) % 3], nothing));
      EVP_PKEY *ours = import(name, params);
      CHECK(ours && EVP_PKEY_eq(ours, theirs) == 1);
      EVP_PKEY_free(ours);
    }
    REFUSED(import(name, PARAMS(BYTES("pub", nothing))), "lacks a part");
    EVP_PKEY *ours = generate(CORE, name, PARAMS(BYTES("seed", nothing)));
    CHECK((ours == NULL) == kem);
    EVP_PKEY_free(ours), EVP_PKEY_free(theirs);
  }
}
