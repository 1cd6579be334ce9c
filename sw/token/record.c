#define _GNU_SOURCE
/* Unlike EVP's, these hash functions need no provider, no lock and no living library context. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "record.h"

#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "KYANITE"
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define NUMBER_BYTES 4u
#define HEAD_BYTES (MAGIC_BYTES + 1 + NUMBER_BYTES)
/* The root key's record fits, so realloc leaves no copy of it behind. */
#define FIRST_CAPACITY 256u

void kt_digest(kyanite_input bytes, uint8_t digest[KT_DIGEST_BYTES]) {
  SHA256_CTX state;
  SHA256_Init(&state);
  SHA256_Update(&state, bytes.data, bytes.length);
  SHA256_Final(digest, &state);
  explicit_bzero(&state, sizeof state);
}

kt_status kt_random(kyanite_output bytes) {
  if (getentropy(bytes.data, bytes.length) == 0) return KT_OK;
  return kt_fail_file("read", "the system's random generator");
}

bool kt_equal(kyanite_input one, kyanite_input other) {
  return one.length == other.length && (!one.length || !memcmp(one.data, other.data, one.length));
}

kyanite_input kt_text(const char *text) {
  return (kyanite_input){(const uint8_t *)text, strlen(text)};
}

kyanite_input kt_readable(kyanite_output bytes) {
  return (kyanite_input){bytes.data, bytes.length};
}

void kt_discard(kyanite_output *bytes) {
  if (bytes->data) explicit_bzero(bytes->data, bytes->length);
  free(bytes->data);
  *bytes = (kyanite_output){NULL, 0};
}

void kyanite_token_free(void *allocated) { free(allocated); }

static void append(kt_writer *writer, const void *data, size_t length) {
  kyanite_output *bytes = &writer->bytes;
  if (writer->failed || length == 0) return;
  if (length > writer->capacity - bytes->length) {
    writer->capacity = 2 * (bytes->length + length) + FIRST_CAPACITY;
    uint8_t *larger = realloc(bytes->data, writer->capacity);
    if ((writer->failed = !larger)) return;
    bytes->data = larger;
  }
  memcpy(bytes->data + bytes->length, data, length);
  bytes->length += length;
}

void kt_put_number(kt_writer *writer, uint32_t number) {
  uint8_t bytes[NUMBER_BYTES];
  for (size_t i = 0; i < NUMBER_BYTES; i++) bytes[i] = (uint8_t)(number >> 8 * i);
  append(writer, bytes, sizeof bytes);
}

void kt_put(kt_writer *writer, kyanite_input field) {
  kt_put_number(writer, (uint32_t)field.length);
  append(writer, field.data, field.length);
}

kt_writer kt_start_record(kt_record_type type) {
  kt_writer writer = {{NULL, 0}, 0, false};
  append(&writer, MAGIC, MAGIC_BYTES);
  append(&writer, &(uint8_t){(uint8_t)type}, 1);
  kt_put_number(&writer, KYANITE_TOKEN_FORMAT);
  return writer;
}

kt_status kt_finish_record(kt_writer *writer, kyanite_output *bytes) {
  uint8_t checksum[KT_DIGEST_BYTES];
  kt_digest(kt_readable(writer->bytes), checksum);
  append(writer, checksum, sizeof checksum);
  if (writer->failed) kt_discard(&writer->bytes);
  *bytes = writer->bytes;
  return writer->failed ? kt_fail_memory() : KT_OK;
}

static kyanite_input take(kt_reader *reader, size_t length) {
  if ((reader->failed |= length > reader->rest.length)) return KT_NOTHING;
  const kyanite_input taken = {reader->rest.data, length};
  reader->rest = (kyanite_input){taken.data + length, reader->rest.length - length};
  return taken;
}

uint32_t kt_get_number(kt_reader *reader) {
  const kyanite_input bytes = take(reader, NUMBER_BYTES);
  uint32_t number = 0;
  for (size_t i = 0; i < bytes.length; i++) number |= (uint32_t)bytes.data[i] << 8 * i;
  return number;
}

kyanite_input kt_get(kt_reader *reader) { return take(reader, kt_get_number(reader)); }

void kt_get_exactly(kt_reader *reader, kyanite_output field) {
  const kyanite_input found = kt_get(reader);
  memset(field.data, 0, field.length);
  if (!(reader->failed |= found.length != field.length))
    memcpy(field.data, found.data, field.length);
}

static const char *title_of(kt_record_type type) {
  switch (type) {
    case KT_ROOT_RECORD: return "a root key's file";
    case KT_PIN_RECORD: return "a PIN's file";
    case KT_OBJECT_RECORD: return "a token's object";
    case KT_REFERENCE_RECORD: return "a reference to a token's key";
    default: return "a token's backup";
  }
}

kt_status kt_open_record(kyanite_input bytes, kt_record_type type, const char *source,
                         kt_reader *reader) {
  if (bytes.length < HEAD_BYTES + KT_DIGEST_BYTES || memcmp(bytes.data, MAGIC, MAGIC_BYTES) != 0 ||
      bytes.data[MAGIC_BYTES] != type) {
    return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "%s is damaged, or is not %s", source,
                   title_of(type));
  }
  *reader = (kt_reader){{bytes.data, bytes.length - KT_DIGEST_BYTES}, source, false};
  uint8_t checksum[KT_DIGEST_BYTES];
  kt_digest(reader->rest, checksum);
  if (memcmp(checksum, bytes.data + reader->rest.length, sizeof checksum) != 0) {
    return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "%s is damaged: its checksum is wrong", source);
  }
  take(reader, MAGIC_BYTES + 1);
  const uint32_t version = kt_get_number(reader);
  if (version == KYANITE_TOKEN_FORMAT) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_VERSION,
                 "%s has format %u, and this release reads only format %d", source, version,
                 KYANITE_TOKEN_FORMAT);
}

kt_status kt_close_record(const kt_reader *reader, bool valid) {
  if (valid && !reader->failed && reader->rest.length == 0) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "%s is damaged: its fields are not valid",
                 reader->source);
}
