/* The serial protocol's frames as bytes. Words may be secret, so no branch or index follows one. */
#ifndef KYANITE_SERIAL_FRAME_H
#define KYANITE_SERIAL_FRAME_H

#include "serial_line.h"

#define SERIAL_VERSION 1u
#define SERIAL_WORD_BYTES 5u
#define SERIAL_FRAME_BYTES(words) (2u + SERIAL_WORD_BYTES * (words))
/* A reply has a version, a sequence number, a status and a CRC beside its data. */
#define SERIAL_REPLY_OVERHEAD 4u

/* Writes a request, and gives its length. */
size_t serial_frame_request(uint8_t *bytes, uint32_t sequence, const uint32_t *steps, size_t count);

/* It starts as all zero. */
typedef struct {
  uint32_t words[SERIAL_MAX_REPLY_WORDS + SERIAL_REPLY_OVERHEAD];
  size_t count;
  unsigned digits; /* The bytes of the next word that have arrived. */
  bool open;
} serial_receiver;

/* A frame counts as damaged only if it began as a board's does. Anything else is ignored. */
typedef enum { SERIAL_NOTHING, SERIAL_FRAME_WHOLE, SERIAL_FRAME_DAMAGED } serial_event;

serial_event serial_receive(serial_receiver *reply, uint8_t byte);

#endif
