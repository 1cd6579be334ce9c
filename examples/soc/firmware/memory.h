/* What the firmware needs of <string.h>. The compiler calls the first two as well. */
#ifndef MEMORY_H
#define MEMORY_H

#include <stdbool.h>
#include <stddef.h>

void *memcpy(void *restrict to, const void *restrict from, size_t length);
void *memset(void *to, int value, size_t length);

/* Takes the same time wherever the two differ. */
bool memory_equal(const void *a, const void *b, size_t length);

#endif
