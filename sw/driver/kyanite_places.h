/* Where a command's inputs come from and its outputs go: memory, a key slot or a side port. */
#ifndef KYANITE_PLACES_H
#define KYANITE_PLACES_H

#include "kyanite.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t kyanite_slot; /* From 0 to kyanite_slot_count() - 1. */

typedef uint32_t kyanite_rights;
#define KYANITE_MAY_USE 1u      /* It may sign, decapsulate or derive. */
#define KYANITE_MAY_EXPORT 2u   /* Secrets made from it may go to memory. */
#define KYANITE_MAY_SIDELOAD 4u /* Secrets made from it may go to the sideload output. */
#define KYANITE_LOCKED 8u       /* Only a zeroize or a reset erases it. */
/* These are for a core that has the calls of kyanite_hsm.h. */
#define KYANITE_MAY_WRAP 16u   /* It may be wrapped under a rooted key, and so stay on this device. */
#define KYANITE_MAY_BACKUP 32u /* It may be wrapped under any key, also one that the host knows. */
#define KYANITE_ROOTED 64u     /* No right, but a fact: it came from the root by the KDF alone. */
/* In a request for the KDF or an unwrap, these go with the rights and say what the key is. */
#define KYANITE_KEY_KIND(contents) ((uint32_t)(contents) << 8)
#define KYANITE_KEY_SET(set) ((uint32_t)(set) << 12)

/* Zero is no place, so a source or a sink that was never set is refused. */
typedef enum {
  KYANITE_PLACE_MEMORY = 1,
  KYANITE_PLACE_SLOT,
  KYANITE_PLACE_ENTROPY,
  KYANITE_PLACE_SIDELOAD,
  KYANITE_PLACE_SHARES
} kyanite_place;

/* Where an input comes from. Make one with kyanite_from_*. */
typedef struct {
  kyanite_place place;
  kyanite_slot slot;
  kyanite_input bytes;
} kyanite_source;

/* Where an output goes. Make one with kyanite_to_*. */
typedef struct {
  kyanite_place place;
  kyanite_slot slot;
  kyanite_rights rights;
  kyanite_output bytes;
} kyanite_sink;

kyanite_source kyanite_from_memory(kyanite_input bytes);
kyanite_source kyanite_from_slot(kyanite_slot slot);
kyanite_source kyanite_from_entropy(void);
kyanite_source kyanite_from_sideload(void);

kyanite_sink kyanite_to_memory(kyanite_output bytes);
/* The slot must be empty. A secret made from a slot may be exported or sideloaded only if that slot
 * may too, whatever `rights` asks for. */
kyanite_sink kyanite_to_slot(kyanite_slot slot, kyanite_rights rights);
/* The port's last secret must have been taken. */
kyanite_sink kyanite_to_sideload(void);

/* Memory that holds two shares, as kyanite_masked.h lays them out. A masked core takes these
 * wherever it takes memory. */
kyanite_source kyanite_from_shares(kyanite_input bytes);
kyanite_sink kyanite_to_shares(kyanite_output bytes);

#ifdef __cplusplus
}
#endif

#endif
