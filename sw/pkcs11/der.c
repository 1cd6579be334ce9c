/* The attributes that are pieces of DER. */
#include <openssl/asn1.h>
#include <openssl/err.h>
#include <string.h>

#include "algorithms.h"
#include "object.h"

#define SEQUENCE (V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE)
#define VERSION_TAG (V_ASN1_CONTEXT_SPECIFIC | V_ASN1_CONSTRUCTED)
/* Every key here is of 256 bytes or more, so its lengths take this form. */
#define HEADER(tag, length) (tag), 0x82, (uint8_t)((length) >> 8), (uint8_t)(length)
#define HEADER_BYTES 4u

CK_RV kp_describe_public_key(kp_attributes *key, const kyanite_token_object *record) {
  const kp_scheme *scheme = kp_scheme_of(record);
  const size_t bits = 1 + record->value.length, body = 2 + KP_OID_BYTES + HEADER_BYTES + bits;
  const uint8_t head[] = {HEADER(SEQUENCE, body),
                          SEQUENCE,
                          KP_OID_BYTES,
                          KP_NIST_OID(scheme->family, (uint8_t)(scheme->first_arc + record->set)),
                          HEADER(V_ASN1_BIT_STRING, bits),
                          0};
  uint8_t info[sizeof head + KP_LONGEST_PUBLIC_KEY];
  memcpy(info, head, sizeof head);
  memcpy(info + sizeof head, record->value.data, record->value.length);
  if (!kp_get(key, CKA_PUBLIC_KEY_INFO).length) kp_unset(key, CKA_PUBLIC_KEY_INFO);
  return kp_set(key, KP_INSIST, CKA_PUBLIC_KEY_INFO, (kyanite_input){info, HEADER_BYTES + body});
}

typedef struct {
  kyanite_input whole, contents;
} element;

/* Takes the next element, if it has this tag. Otherwise the result is empty. */
static element take(kyanite_input *rest, uint8_t tag) {
  element taken = {{NULL, 0}, {NULL, 0}};
  if (!rest->length || rest->data[0] != tag) return taken;
  const uint8_t *at = rest->data;
  long length;
  int number, class;
  ERR_set_mark();
  const int form = ASN1_get_object(&at, &length, &number, &class, (long)rest->length);
  ERR_pop_to_mark();
  if (form & ~V_ASN1_CONSTRUCTED) return taken;
  taken.contents = (kyanite_input){at, (size_t)length};
  taken.whole = (kyanite_input){rest->data, (size_t)(at + length - rest->data)};
  *rest = (kyanite_input){at + length, rest->length - taken.whole.length};
  return taken;
}

CK_RV kp_describe_certificate(kp_attributes *certificate) {
  kyanite_input rest = kp_get(certificate, CKA_VALUE);
  rest = take(&rest, SEQUENCE).contents;
  rest = take(&rest, SEQUENCE).contents; /* TBSCertificate, of RFC 5280 */
  take(&rest, VERSION_TAG);
  const element serial = take(&rest, V_ASN1_INTEGER);
  take(&rest, SEQUENCE); /* signature */
  const element issuer = take(&rest, SEQUENCE);
  take(&rest, SEQUENCE); /* validity */
  const element subject = take(&rest, SEQUENCE), public_key = take(&rest, SEQUENCE);
  if (!serial.whole.data || !public_key.whole.data) return CKR_OK;
  KP_TRY(kp_set(certificate, KP_SUGGEST, CKA_SERIAL_NUMBER, serial.whole));
  KP_TRY(kp_set(certificate, KP_SUGGEST, CKA_ISSUER, issuer.whole));
  KP_TRY(kp_set(certificate, KP_SUGGEST, CKA_SUBJECT, subject.whole));
  return kp_set(certificate, KP_SUGGEST, CKA_PUBLIC_KEY_INFO, public_key.whole);
}
