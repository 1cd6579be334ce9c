/* The form of every file: "KYANITE", a letter for its type, the format's version, fields, and the
 * SHA-256 of all that. A field is its length and its bytes. Numbers have four bytes, the lowest
 * first. */
#ifndef KYANITE_TOKEN_RECORD_H
#define KYANITE_TOKEN_RECORD_H

#include "report.h"

#define KT_DIGEST_BYTES 32u
#define KT_BYTES(array) ((kyanite_input){(array), sizeof(array)})
#define KT_ROOM(array) ((kyanite_output){(array), sizeof(array)})
#define KT_NOTHING ((kyanite_input){NULL, 0})

typedef enum {
  KT_ROOT_RECORD = 'R',
  KT_PIN_RECORD = 'P',
  KT_OBJECT_RECORD = 'O',
  KT_REFERENCE_RECORD = 'K',
  KT_BACKUP_RECORD = 'B'
} kt_record_type;

/* A failure sticks, so only the last step need be checked. */
typedef struct {
  kyanite_output bytes;
  size_t capacity;
  bool failed;
} kt_writer;

typedef struct {
  kyanite_input rest;
  const char *source; /* What a message calls the record. */
  bool failed;
} kt_reader;

kt_writer kt_start_record(kt_record_type type);
void kt_put(kt_writer *writer, kyanite_input field);
void kt_put_number(kt_writer *writer, uint32_t number);
/* Gives bytes for kt_discard. */
kt_status kt_finish_record(kt_writer *writer, kyanite_output *bytes);

/* Checks the type, the checksum and the version. */
kt_status kt_open_record(kyanite_input bytes, kt_record_type type, const char *source,
                         kt_reader *reader);
kyanite_input kt_get(kt_reader *reader);
void kt_get_exactly(kt_reader *reader, kyanite_output field);
uint32_t kt_get_number(kt_reader *reader);
/* Fails unless every field was there, no more are, and the caller found them `valid`. */
kt_status kt_close_record(const kt_reader *reader, bool valid);

void kt_digest(kyanite_input bytes, uint8_t digest[KT_DIGEST_BYTES]);
kt_status kt_random(kyanite_output bytes);
bool kt_equal(kyanite_input one, kyanite_input other);
kyanite_input kt_text(const char *text);
kyanite_input kt_readable(kyanite_output bytes);
/* Wipes and frees. */
void kt_discard(kyanite_output *bytes);

#endif
