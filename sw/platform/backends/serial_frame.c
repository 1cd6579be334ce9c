#include "serial_frame.h"

#define START_REQUEST 0xC1u
#define START_REPLY 0xC2u
#define END 0xC0u
#define DIGIT_BITS 7u
#define DIGIT_MASK 0x7Fu
#define LAST_DIGIT_MASK 0x0Fu
#define CRC_POLYNOMIAL 0xEDB88320u

/* zlib's CRC-32, continued over the word's bytes, lowest first. */
static uint32_t crc_with(uint32_t crc, uint32_t word) {
  crc = ~crc ^ word;
  for (int bit = 0; bit < 32; bit++) crc = crc >> 1 ^ (CRC_POLYNOMIAL & -(crc & 1));
  return ~crc;
}

static uint8_t *put_word(uint8_t *at, uint32_t word, uint32_t *crc) {
  *crc = crc_with(*crc, word);
  for (unsigned i = 0; i < SERIAL_WORD_BYTES; i++) *at++ = word >> DIGIT_BITS * i & DIGIT_MASK;
  return at;
}

size_t serial_frame_request(uint8_t *bytes, uint32_t sequence, const uint32_t *steps,
                            size_t count) {
  uint32_t crc = 0;
  uint8_t *at = bytes;
  *at++ = START_REQUEST;
  at = put_word(at, SERIAL_VERSION, &crc);
  at = put_word(at, sequence, &crc);
  for (size_t i = 0; i < count; i++) at = put_word(at, steps[i], &crc);
  at = put_word(at, crc, &crc);
  *at++ = END;
  return (size_t)(at - bytes);
}

static bool is_whole(const serial_receiver *reply) {
  if (reply->digits || reply->count < SERIAL_REPLY_OVERHEAD) return false;
  uint32_t crc = 0;
  for (size_t i = 0; i + 1 < reply->count; i++) crc = crc_with(crc, reply->words[i]);
  return crc == reply->words[reply->count - 1];
}

static serial_event abandon(serial_receiver *reply) {
  const bool from_a_board = reply->open && reply->count && reply->words[0] == SERIAL_VERSION;
  reply->open = false;
  return from_a_board ? SERIAL_FRAME_DAMAGED : SERIAL_NOTHING;
}

serial_event serial_receive(serial_receiver *reply, uint8_t byte) {
  if (byte == START_REPLY) {
    const serial_event last = abandon(reply);
    reply->count = reply->digits = 0;
    reply->open = true;
    return last;
  }
  if (!reply->open) return SERIAL_NOTHING;
  if (byte == END && is_whole(reply)) {
    reply->open = false;
    return SERIAL_FRAME_WHOLE;
  }
  const bool last = reply->digits == SERIAL_WORD_BYTES - 1;
  if (byte > (last ? LAST_DIGIT_MASK : DIGIT_MASK) ||
      reply->count == sizeof reply->words / sizeof reply->words[0]) {
    return abandon(reply);
  }
  uint32_t *word = &reply->words[reply->count];
  *word = (reply->digits ? *word : 0) | (uint32_t)byte << DIGIT_BITS * reply->digits;
  reply->digits = last ? 0 : reply->digits + 1;
  reply->count += last;
  return SERIAL_NOTHING;
}
