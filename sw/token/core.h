/* The token's device: its turns, the slots that a turn works in, and the keys cached between turns.
 */
#ifndef KYANITE_TOKEN_CORE_H
#define KYANITE_TOKEN_CORE_H

#include "kyanite_hsm.h"
#include "kyanite_masked.h"
#include "kyanite_platform.h"
#include "record.h"

#define KT_MOST_SLOTS 32u

typedef struct {
  uint64_t last_use; /* 0 if the slot caches nothing of ours. */
  uint8_t tag[KT_DIGEST_BYTES];
} kt_cached;

typedef struct {
  char *name;
  kyanite_platform platform;
  kyanite_device device;
  bool has_driver;
  uint8_t work[KYANITE_DSA_WORK_BYTES];

  kt_cached cache[KT_MOST_SLOTS];
  uint64_t uses;
  bool may_hold_keys; /* Even if the cache has had to be forgotten. */

  /* Of the turn. After a step has failed, the others are skipped. */
  kyanite_status status;
  const char *refusal;  /* The cause, if it is not the driver's. */
  uint32_t empty, busy; /* Slots, as bits: those that no one needs, and those that the turn does. */
  int boot_root;        /* The slot in which boot code has locked the root, or -1. */
} kt_core;

#define KT_STEP(core, call) \
  ((core)->status == KYANITE_OK && ((core)->status = (call)) == KYANITE_OK)

/* Opens it unless it is open. The core itself is not touched. */
kt_status kt_open_core(kt_core *core);
/* Gives up the device as it is. */
void kt_close_core(kt_core *core);
void kt_forget_cache(kt_core *core);

/* Steps go between these two. The second erases the turn's slots, and explains the first failure.
 */
void kt_begin_turn(kt_core *core);
kt_status kt_end_turn(kt_core *core);

/* Erases what dead processes' tokens left, and makes room. It comes before a turn takes a slot. */
void kt_survey_slots(kt_core *core);
kyanite_slot kt_take_slot(kt_core *core);
void kt_drop_slot(kt_core *core, kyanite_slot slot);

/* `tag` is the hash of a key's whole record. */
bool kt_find_cached(kt_core *core, const uint8_t *tag, kyanite_slot *slot);
/* Lets a slot of the turn outlast it, if that leaves enough for everyone else. */
void kt_keep_slot(kt_core *core, const uint8_t *tag, kyanite_slot slot);
kt_status kt_empty_cache(kt_core *core);

#endif
