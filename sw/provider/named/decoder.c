/* Reads a token key's reference file, in the two steps of any PEM key.
 *
 * The first takes the PEM off, and the second makes the key. One step would not do: the store
 * behind `openssl -key FILE` runs only decoders that give "DER", and takes only bytes from them. */
#include <openssl/core_object.h>
#include <openssl/evp.h>
#include <string.h>

#include "pieces.h"
#include "token_key.h"

#define STRUCTURE "KyaniteTokenKey"
#define BEGIN "-----BEGIN "
#define END "-----END "
#define OUR_LABEL KYANITE_TOKEN_PEM_LABEL "-----"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define RECORD_START "KYANITEK"
#define PIECE_BYTES 256
/* Room for the largest object's label, in base64. */
#define MOST_BYTES (2 * KYANITE_TOKEN_MAX_OBJECT_BYTES)

/* What a decoder returns to let others try. After a 0, OpenSSL stops and keeps the error. */
#define NOT_OURS 1

typedef struct {
  const provider_context *provider;
  OSSL_CORE_BIO *file;
  char line[PIECE_BYTES];
} line_reader;

static bool next_line(line_reader *reader) {
  return reader->provider->host.read_line(reader->file, reader->line, sizeof reader->line) > 0;
}

/* What follows `start` in `text`, or null if it starts otherwise. */
static const char *after(const char *start, const char *text) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static int damaged(const provider_context *provider, const char *how) {
  return report(provider, failure(REASON_TOKEN, "the key's file is damaged: %s", how));
}

static int collect(const provider_context *provider, BUF_MEM *buffer, const void *data,
                   size_t length) {
  if (buffer->length + length > MOST_BYTES) return damaged(provider, "it is too long");
  return append(provider, buffer, (kyanite_input){data, length});
}

/* OpenSSL looks for the next block from wherever a decoder has stopped. */
static void skip_to_end(line_reader *reader) {
  while (!after(END, reader->line) && next_line(reader)) continue;
}

static bool next_block_is_ours(line_reader *reader) {
  const char *label = NULL;
  while (!label && next_line(reader)) {
    const char *unmarked = after(BYTE_ORDER_MARK, reader->line);
    label = after(BEGIN, unmarked ? unmarked : reader->line);
  }
  if (label && after(OUR_LABEL, label)) return true;
  if (label) skip_to_end(reader);
  return false;
}

static int read_body(line_reader *reader, EVP_ENCODE_CTX *base64, BUF_MEM *body) {
  uint8_t bytes[PIECE_BYTES]; /* Enough for a line, with what the line before has left over. */
  EVP_DecodeInit(base64);
  while (next_line(reader)) {
    const uint8_t *text = (const uint8_t *)reader->line;
    const bool last = after(END OUR_LABEL, reader->line);
    int length = 0;
    if ((last ? EVP_DecodeFinal(base64, bytes, &length)
              : EVP_DecodeUpdate(base64, bytes, &length, text, (int)strlen(reader->line))) < 0) {
      skip_to_end(reader);
      return damaged(reader->provider, "it is not base64");
    }
    if (!collect(reader->provider, body, bytes, (size_t)length)) return 0;
    if (last) return 1;
  }
  return damaged(reader->provider, "it has no last line");
}

/* Null follows an error. */
static kyanite_token_reference *parse(const provider_context *provider, const BUF_MEM *body) {
  kyanite_token_reference *reference = NULL;
  report(provider, token_outcome(kyanite_token_read_reference(contents(body), &reference)));
  return reference;
}

static int pass_on(const parameter_set *set, OSSL_PARAM key, OSSL_CALLBACK *take, void *argument) {
  int type = OSSL_OBJECT_PKEY;
  const OSSL_PARAM params[] = {
      key, OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
      OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char *)set->name, 0),
      OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_STRUCTURE, STRUCTURE, 0),
      OSSL_PARAM_END};
  return take(params, argument);
}

static int decode_pem(void *provider, OSSL_CORE_BIO *file, int selection, OSSL_CALLBACK *take,
                      void *argument, OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument) {
  line_reader reader = {provider, file, ""};
  (void)selection, (void)ask, (void)ask_argument;
  if (!next_block_is_ours(&reader)) {
    OPENSSL_cleanse(reader.line, sizeof reader.line); /* It may have been a plain private key. */
    return NOT_OURS;
  }
  EVP_ENCODE_CTX *base64 = EVP_ENCODE_CTX_new();
  BUF_MEM *body = BUF_MEM_new();
  kyanite_token_reference *reference =
      base64 && body && read_body(&reader, base64, body) ? parse(provider, body) : NULL;
  const int ok = reference && pass_on(token_key_set(&reference->key),
                                      OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_DATA,
                                                                        body->data, body->length),
                                      take, argument);
  kyanite_token_free(reference);
  BUF_MEM_free(body);
  EVP_ENCODE_CTX_free(base64);
  return ok;
}

static bool starts_as_record(const provider_context *provider, OSSL_CORE_BIO *file) {
  char start[sizeof RECORD_START] = "";
  size_t length = 0;
  return provider->host.read(file, start, sizeof start - 1, &length) && after(RECORD_START, start);
}

static int read_record(const provider_context *provider, OSSL_CORE_BIO *file, BUF_MEM *body) {
  uint8_t piece[PIECE_BYTES];
  size_t length = 0;
  int ok = collect(provider, body, RECORD_START, strlen(RECORD_START));
  while (ok && provider->host.read(file, piece, sizeof piece, &length)) {
    ok = collect(provider, body, piece, length);
  }
  return ok;
}

static int decode_record(void *provider, OSSL_CORE_BIO *file, int selection, OSSL_CALLBACK *take,
                         void *argument, OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument) {
  (void)selection;
  if (!starts_as_record(provider, file)) return NOT_OURS;
  BUF_MEM *body = BUF_MEM_new();
  kyanite_token_reference *reference =
      body && read_record(provider, file, body) ? parse(provider, body) : NULL;
  key_object *key = reference ? token_key_load(provider, reference, ask, ask_argument) : NULL;
  /* Key management's `load` takes the key, and leaves null here. No key is passed on too: the
   * store keeps a decoder's errors only if a `load` has failed. */
  const OSSL_PARAM place = OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof key);
  const int ok = reference && pass_on(token_key_set(&reference->key), place, take, argument);
  key_free(key);
  kyanite_token_free(reference);
  BUF_MEM_free(body);
  return ok;
}

/* OpenSSL calls this if it means to give the key to another provider. */
static int refuse_export(void *provider, const void *reference, size_t length, OSSL_CALLBACK *take,
                         void *argument) {
  (void)provider, (void)length, (void)take, (void)argument;
  const key_object *key = *(key_object *const *)reference;
  return key && key_refuse_export(key);
}

static int is_private(void *provider, int selection) {
  (void)provider;
  return selection == 0 || (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
}

static void *new_decoder(void *provider) { return provider; }

static void free_decoder(void *provider) { (void)provider; }

static const OSSL_DISPATCH PEM_FUNCTIONS[] = {
    FUNCTION(DECODER_NEWCTX, new_decoder), FUNCTION(DECODER_FREECTX, free_decoder),
    FUNCTION(DECODER_DECODE, decode_pem), OSSL_DISPATCH_END};

static const OSSL_DISPATCH RECORD_FUNCTIONS[] = {FUNCTION(DECODER_NEWCTX, new_decoder),
                                                 FUNCTION(DECODER_FREECTX, free_decoder),
                                                 FUNCTION(DECODER_DOES_SELECTION, is_private),
                                                 FUNCTION(DECODER_DECODE, decode_record),
                                                 FUNCTION(DECODER_EXPORT_OBJECT, refuse_export),
                                                 OSSL_DISPATCH_END};

#define RECORD(name) \
  {name, PROPERTIES ",input=der,structure=" STRUCTURE, RECORD_FUNCTIONS, "Kyanite token key"}

const OSSL_ALGORITHM DECODERS[] = {
    {"DER", PROPERTIES ",input=pem", PEM_FUNCTIONS, "Kyanite reference file"},
    RECORD("ML-KEM-512"),
    RECORD("ML-KEM-768"),
    RECORD("ML-KEM-1024"),
    RECORD("ML-DSA-44"),
    RECORD("ML-DSA-65"),
    RECORD("ML-DSA-87"),
    {0}};
