#include "memory.h"

#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) word;

void *memcpy(void *restrict to, const void *restrict from, size_t length) {
  size_t at = 0;
  if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0) {
    for (; at + sizeof(word) <= length; at += sizeof(word)) {
      ((word *)to)[at / sizeof(word)] = ((const word *)from)[at / sizeof(word)];
    }
  }
  for (; at < length; at++) ((uint8_t *)to)[at] = ((const uint8_t *)from)[at];
  return to;
}

void *memset(void *to, int value, size_t length) {
  size_t at = 0;
  if ((uintptr_t)to % sizeof(word) == 0) {
    for (; at + sizeof(word) <= length; at += sizeof(word)) {
      ((word *)to)[at / sizeof(word)] = (uint8_t)value * 0x01010101u;
    }
  }
  for (; at < length; at++) ((uint8_t *)to)[at] = (uint8_t)value;
  return to;
}

bool memory_equal(const void *a, const void *b, size_t length) {
  volatile uint8_t difference = 0;
  for (size_t at = 0; at < length; at++) {
    difference |= ((const uint8_t *)a)[at] ^ ((const uint8_t *)b)[at];
  }
  return difference == 0;
}
