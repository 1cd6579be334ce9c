#define _GNU_SOURCE
#include "core.h"

#include <string.h>

#include "kyanite_request.h"
#include "state.h"

/* The most that a turn holds at once: the master key, a backup's wrapping key, and the key. */
#define WORKING_SLOTS 3
#define BIT(slot) (UINT32_C(1) << (slot))

static uint32_t slot_count(const kt_core *core) {
  const uint32_t count = kyanite_slot_count(&core->device);
  return count < KT_MOST_SLOTS ? count : KT_MOST_SLOTS;
}

kt_status kt_open_core(kt_core *core) {
  if (core->platform.transport) return KT_OK;
  if (!core->name) return kt_fail(KYANITE_TOKEN_ERR_NO_DEVICE, "no device; set KYANITE_DEVICE");
  kt_hold_forks();
  const bool opened = kyanite_platform_open(&core->platform, core->name);
  kt_allow_forks();
  return opened ? KT_OK : kt_fail(KYANITE_TOKEN_ERR_NO_DEVICE, "%s", core->platform.error);
}

void kt_forget_cache(kt_core *core) { memset(core->cache, 0, sizeof core->cache); }

void kt_close_core(kt_core *core) {
  kt_hold_forks();
  kyanite_platform_close(&core->platform);
  kt_allow_forks();
  kt_forget_cache(core);
  core->has_driver = false;
  explicit_bzero(core->work, sizeof core->work);
}

void kt_begin_turn(kt_core *core) {
  core->status = KYANITE_ERR_NO_DEVICE;
  core->refusal = NULL;
  core->empty = core->busy = 0;
  core->boot_root = -1;
  kt_report()->cycles = 0;
  if (kt_open_core(core) != KT_OK || !kyanite_platform_begin(&core->platform)) return;
  core->status = KYANITE_OK;
  if (core->has_driver) return;
  core->has_driver = KT_STEP(core, kyanite_init(&core->device, core->platform.transport));
  if (core->has_driver && kyanite_is_masked(&core->device)) {
    (void)KT_STEP(core, kyanite_lend_work(&core->device, KT_ROOM(core->work)));
  }
}

static kyanite_status refuse(kt_core *core, kyanite_status status, const char *cause) {
  core->refusal = cause;
  return status;
}

static kyanite_status erase(kt_core *core, kyanite_slot slot) {
  const kyanite_status status = kyanite_slot_erase(&core->device, slot);
  kyanite_platform_release_slot(&core->platform, slot);
  core->cache[slot].last_use = 0;
  core->busy &= ~BIT(slot);
  if (status == KYANITE_OK) core->empty |= BIT(slot);
  return status;
}

/* All that a token puts in a slot is of this sort, and can be derived or unwrapped again. */
static bool is_replaceable(const kyanite_slot_state *state) {
  return !(state->rights & KYANITE_LOCKED) &&
         (state->contents == KYANITE_HOLDS_ROOT || state->contents == KYANITE_HOLDS_WRAPPING_KEY ||
          state->rights & (KYANITE_MAY_WRAP | KYANITE_ROOTED));
}

static void sweep(kt_core *core) {
  if (core->status == KYANITE_OK &&
      !kyanite_has_operation(&core->device, KYANITE_OPERATION_UNWRAP)) {
    core->status =
        refuse(core, KYANITE_ERR_UNSUPPORTED,
               "this core has no key wrap, so it cannot hold a token; use another profile");
  }
  for (kyanite_slot slot = 0; slot < slot_count(core); slot++) {
    kyanite_slot_state state;
    if (core->cache[slot].last_use) continue;
    const bool claimed = kyanite_platform_slot_owner(&core->platform, slot) != 0;
    if (!KT_STEP(core, kyanite_slot_query(&core->device, slot, &state))) return;
    if (state.contents == KYANITE_HOLDS_ROOT && state.rights & KYANITE_LOCKED) {
      core->boot_root = (int)slot;
    } else if (!claimed && state.contents == KYANITE_HOLDS_NOTHING) {
      core->empty |= BIT(slot);
    } else if (!claimed && is_replaceable(&state)) {
      (void)KT_STEP(core, erase(core, slot));
    }
  }
}

static bool has_room(const kt_core *core) {
  return __builtin_popcount(core->empty) >= WORKING_SLOTS;
}

/* Evicts our own keys, the longest unused first. */
static bool make_room(kt_core *core) {
  while (core->status == KYANITE_OK && !has_room(core)) {
    const kt_cached *oldest = NULL;
    for (const kt_cached *each = core->cache; each < core->cache + KT_MOST_SLOTS; each++) {
      if (each->last_use && (!oldest || each->last_use < oldest->last_use)) oldest = each;
    }
    if (!oldest) return false;
    (void)KT_STEP(core, erase(core, (kyanite_slot)(oldest - core->cache)));
  }
  return core->status == KYANITE_OK;
}

void kt_survey_slots(kt_core *core) {
  sweep(core);
  if (make_room(core) || core->status != KYANITE_OK) return;
  core->status = refuse(core, KYANITE_ERR_DENIED,
                        "a token needs three free key slots, and other keys fill too many");
}

kyanite_slot kt_take_slot(kt_core *core) {
  if (core->status != KYANITE_OK) return 0;
  const kyanite_slot slot = core->empty ? (kyanite_slot)__builtin_ctz(core->empty) : 0;
  if (!core->empty || !kyanite_platform_claim_slot(&core->platform, slot)) {
    core->status = refuse(core, KYANITE_ERR_DENIED, "cannot claim a key slot");
    return 0;
  }
  core->empty &= ~BIT(slot);
  core->busy |= BIT(slot);
  return slot;
}

void kt_drop_slot(kt_core *core, kyanite_slot slot) { (void)KT_STEP(core, erase(core, slot)); }

bool kt_find_cached(kt_core *core, const uint8_t *tag, kyanite_slot *slot) {
  for (*slot = 0; *slot < KT_MOST_SLOTS; ++*slot) {
    kt_cached *cached = &core->cache[*slot];
    if (!cached->last_use || memcmp(cached->tag, tag, sizeof cached->tag) != 0) continue;
    kyanite_slot_state state;
    if (!KT_STEP(core, kyanite_slot_query(&core->device, *slot, &state))) return false;
    /* A reset or the zeroize pin may have emptied it. Our claim has kept others from filling it. */
    cached->last_use = state.contents == KYANITE_HOLDS_NOTHING ? 0 : ++core->uses;
    if (!cached->last_use) kyanite_platform_release_slot(&core->platform, *slot);
    return cached->last_use != 0;
  }
  return false;
}

void kt_keep_slot(kt_core *core, const uint8_t *tag, kyanite_slot slot) {
  if (!make_room(core)) return;
  core->busy &= ~BIT(slot);
  core->may_hold_keys = true;
  core->cache[slot].last_use = ++core->uses;
  memcpy(core->cache[slot].tag, tag, KT_DIGEST_BYTES);
}

kt_status kt_empty_cache(kt_core *core) {
  if (!core->may_hold_keys) return KT_OK;
  kt_begin_turn(core);
  for (kyanite_slot slot = 0; slot < KT_MOST_SLOTS; slot++) {
    if (core->cache[slot].last_use) kyanite_platform_release_slot(&core->platform, slot);
  }
  kt_forget_cache(core);
  sweep(core);
  KT_TRY(kt_end_turn(core));
  core->may_hold_keys = false;
  return KT_OK;
}

static kt_status meaning_of(kyanite_status status) {
  switch (status) {
    case KYANITE_ERR_NO_DEVICE: return KYANITE_TOKEN_ERR_NO_DEVICE;
    case KYANITE_ERR_UNSUPPORTED: return KYANITE_TOKEN_ERR_UNSUPPORTED;
    case KYANITE_ERR_SIGNATURE: return KYANITE_TOKEN_ERR_SIGNATURE;
    case KYANITE_ERR_WRAPPED: return KYANITE_TOKEN_ERR_DAMAGED;
    case KYANITE_ERR_LENGTH:
    case KYANITE_ERR_CONTEXT_LENGTH:
    case KYANITE_ERR_MODULUS:
    case KYANITE_ERR_SOURCE:
    case KYANITE_ERR_ARGUMENT: return KYANITE_TOKEN_ERR_ARGUMENT;
    default: return KYANITE_TOKEN_ERR_DEVICE;
  }
}

static kt_status explain(const kt_core *core, const kyanite_report *last, const char *fault) {
  const kt_status status = meaning_of(core->status);
  if (fault) return kt_fail(status, "%s: %s", core->name, fault);
  if (core->refusal) return kt_fail(status, "%s: %s", core->name, core->refusal);
  if (core->status == KYANITE_ERR_LENGTH || core->status == KYANITE_ERR_CONTEXT_LENGTH) {
    return kt_fail(status, "%s has %zu bytes, not %zu", last->field ? last->field : "a buffer",
                   last->given_length, last->needed_length);
  }
  return kt_fail(status, "%s: %s", core->name, kyanite_describe(core->status));
}

kt_status kt_end_turn(kt_core *core) {
  if (!core->platform.transport) return KYANITE_TOKEN_ERR_NO_DEVICE; /* Opening has said why. */
  const kyanite_report last = core->device.last;
  bool lost = core->status == KYANITE_ERR_NO_DEVICE || core->status == KYANITE_ERR_TIMEOUT;
  while (core->busy && !lost) {
    const kyanite_status erased = erase(core, (kyanite_slot)__builtin_ctz(core->busy));
    (void)KT_STEP(core, erased);
    lost = erased != KYANITE_OK;
  }
  /* Wait for the wipe: a simulated clock stops between calls, and would leave the key inside. */
  (void)KT_STEP(core, kyanite_wait_idle(&core->device));
  const bool sound = kyanite_platform_end(&core->platform);
  if (sound && core->status == KYANITE_OK) return KT_OK;

  if (!sound && core->status != KYANITE_ERR_NO_DEVICE) core->status = KYANITE_ERR_DEVICE;
  const kt_status status = explain(core, &last, kyanite_platform_fault(&core->platform));
  kt_report()->driver = core->status;
  if (lost || !sound) {
    /* The core's state is unknown. The next turn opens it again, and erases what we left. */
    core->may_hold_keys |= core->busy != 0;
    kt_close_core(core);
  }
  return status;
}
