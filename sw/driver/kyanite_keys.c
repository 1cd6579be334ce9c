/* The operations whose seeds, keys and secrets may be somewhere other than memory. */
#include "kyanite_keys.h"

#include "kyanite_command.h"
#include "kyanite_regs.h"

#define ALL_RIGHTS (KYANITE_MAY_USE | KYANITE_MAY_EXPORT | KYANITE_MAY_SIDELOAD | KYANITE_LOCKED)
#define RIGHTS_SHIFT KYANITE_SLOT_MAY_USE_SHIFT
#define FIELD(value, name) (((value) & name##_MASK) >> name##_SHIFT)

/* Sets of places. */
#define MEMORY (1u << KYANITE_PLACE_MEMORY | 1u << KYANITE_PLACE_SHARES)
#define SLOT (1u << KYANITE_PLACE_SLOT)
#define ENTROPY (1u << KYANITE_PLACE_ENTROPY)
#define SIDELOAD (1u << KYANITE_PLACE_SIDELOAD)

/* The widest beat is two words of the entropy port. */
#define MIN_PORT_TIMEOUT 2u
#define KEY_HASH_BYTES 32u

_Static_assert(KYANITE_MAY_EXPORT << RIGHTS_SHIFT == KYANITE_SLOT_MAY_EXPORT_MASK &&
                   KYANITE_MAY_SIDELOAD << RIGHTS_SHIFT == KYANITE_SLOT_MAY_SIDELOAD_MASK &&
                   KYANITE_LOCKED << RIGHTS_SHIFT == KYANITE_SLOT_LOCKED_MASK &&
                   RIGHTS_SHIFT == KYANITE_SLOT_STATE_MAY_USE_SHIFT,
               "kyanite_rights is the encoding of SLOT and SLOT_STATE");
_Static_assert(KYANITE_HOLDS_KEM_SEED == KYANITE_SLOT_KIND_KEM_SEED &&
                   KYANITE_HOLDS_DSA_SEED == KYANITE_SLOT_KIND_DSA_SEED &&
                   KYANITE_HOLDS_SECRET == KYANITE_SLOT_KIND_SECRET,
               "kyanite_contents is the encoding of SLOT_STATE.kind");
_Static_assert(KYANITE_MAX_PORT_TIMEOUT == KYANITE_PORT_TIMEOUT_CYCLES_MASK, "the field's width");

kyanite_source kyanite_from_memory(kyanite_input bytes) {
  return (kyanite_source){KYANITE_PLACE_MEMORY, 0, bytes};
}

kyanite_source kyanite_from_slot(kyanite_slot slot) {
  return (kyanite_source){KYANITE_PLACE_SLOT, slot, {NULL, 0}};
}

kyanite_source kyanite_from_entropy(void) {
  return (kyanite_source){KYANITE_PLACE_ENTROPY, 0, {NULL, 0}};
}

kyanite_source kyanite_from_sideload(void) {
  return (kyanite_source){KYANITE_PLACE_SIDELOAD, 0, {NULL, 0}};
}

kyanite_sink kyanite_to_memory(kyanite_output bytes) {
  return (kyanite_sink){KYANITE_PLACE_MEMORY, 0, 0, bytes};
}

kyanite_sink kyanite_to_slot(kyanite_slot slot, kyanite_rights rights) {
  return (kyanite_sink){KYANITE_PLACE_SLOT, slot, rights, {NULL, 0}};
}

kyanite_sink kyanite_to_sideload(void) {
  return (kyanite_sink){KYANITE_PLACE_SIDELOAD, 0, 0, {NULL, 0}};
}

kyanite_source kyanite_from_shares(kyanite_input bytes) {
  return (kyanite_source){KYANITE_PLACE_SHARES, 0, bytes};
}

kyanite_sink kyanite_to_shares(kyanite_output bytes) {
  return (kyanite_sink){KYANITE_PLACE_SHARES, 0, 0, bytes};
}

/* A command, as its arguments are added one by one. */
typedef struct {
  kyanite_device *device;
  kyanite_command command;
  kyanite_buffer buffers[KYANITE_BUFFERS];
  const char *refused; /* An argument that is out of range, or null. */
  uint32_t shared_roles;
} request;

static void begin(request *r, kyanite_device *device, uint32_t operation, uint32_t set,
                  bool known) {
  r->device = device;
  r->refused = NULL;
  r->shared_roles = 0;
  r->command.operation = operation;
  r->command.set = set;
  r->command.supported = known && kyanite_slot_count(device) > 0;
  r->command.stream = NULL;
  r->command.buffers = r->buffers;
  r->command.buffer_count = r->command.format = r->command.options = r->command.slots = 0;
}

/* For a set that does not exist any sizes serve: the command is refused before they are used. */
static const kyanite_kem_sizes *begin_kem(request *r, kyanite_device *device, uint32_t operation,
                                          kyanite_kem set) {
  const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set);
  begin(r, device, operation, set, sizes && (device->caps & KYANITE_CAPS_KEM_MASK));
  return sizes ? sizes : kyanite_kem_sizes_of(KYANITE_ML_KEM_512);
}

static const kyanite_dsa_sizes *begin_dsa(request *r, kyanite_device *device, uint32_t operation,
                                          kyanite_dsa set) {
  const kyanite_dsa_sizes *sizes = kyanite_dsa_sizes_of(set);
  begin(r, device, operation, set, sizes && (device->caps & KYANITE_CAPS_DSA_MASK));
  return sizes ? sizes : kyanite_dsa_sizes_of(KYANITE_ML_DSA_44);
}

static kyanite_buffer *next_buffer(request *r) { return &r->buffers[r->command.buffer_count++]; }

static void add_input(request *r, kyanite_role role, const char *name, kyanite_input bytes,
                      size_t size) {
  *next_buffer(r) = (kyanite_buffer){role, name, bytes.data, NULL, bytes.length, size, size};
}

static void add_output(request *r, kyanite_role role, const char *name, kyanite_output bytes,
                       size_t size) {
  *next_buffer(r) = (kyanite_buffer){role, name, bytes.data, bytes.data, bytes.length, size, size};
}

static void add_message(request *r, kyanite_format format, const kyanite_message *message) {
  *next_buffer(r) = kyanite_message_buffer(format, message);
  r->command.format = format;
  r->command.stream = message->next ? message : NULL;
  r->command.supported &= kyanite_format_fits(format, message);
}

/* A number that is too large would otherwise wrap round to another key. */
static void name_slot(request *r, kyanite_slot slot, uint32_t shift) {
  if (slot >= kyanite_slot_count(r->device)) r->refused = "slot";
  r->command.slots |= slot << shift;
}

static void read_slot(request *r, kyanite_slot slot) {
  name_slot(r, slot, KYANITE_SLOT_SOURCE_SHIFT);
  r->command.options |= KYANITE_COMMAND_FROM_SLOT_MASK;
}

static void write_slot(request *r, kyanite_slot slot, kyanite_rights rights) {
  name_slot(r, slot, KYANITE_SLOT_TARGET_SHIFT);
  if (rights & ~ALL_RIGHTS) r->refused = "rights";
  r->command.slots |= rights << RIGHTS_SHIFT;
}

static void seed_from(request *r, uint32_t port) {
  r->command.options |= port << KYANITE_COMMAND_SEED_FROM_SHIFT;
}

/* Marks a buffer as shares, and gives its size. A dk's ek and h are public, and stay single. */
static size_t in_shares(request *r, kyanite_role role, const char *name, size_t size) {
  if (!(r->device->caps & KYANITE_CAPS_MASKED_MASK)) r->refused = name;
  r->shared_roles |= 1u << role;
  if (role != KYANITE_BUFFER_PRIVATE_KEY) return 2 * size;
  const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of((kyanite_kem)r->command.set);
  return sizes ? 2 * size - sizes->ek - KEY_HASH_BYTES : 0;
}

static void add_source(request *r, kyanite_role role, const char *name,
                       const kyanite_source *source, size_t size, uint32_t places) {
  if ((uint32_t)source->place > KYANITE_PLACE_SHARES || !(places >> source->place & 1)) {
    r->refused = name;
    return;
  }
  switch (source->place) {
    case KYANITE_PLACE_MEMORY: add_input(r, role, name, source->bytes, size); break;
    case KYANITE_PLACE_SLOT: read_slot(r, source->slot); break;
    case KYANITE_PLACE_ENTROPY: seed_from(r, KYANITE_SEED_SOURCE_ENTROPY); break;
    case KYANITE_PLACE_SIDELOAD: seed_from(r, KYANITE_SEED_SOURCE_SIDELOAD); break;
    case KYANITE_PLACE_SHARES:
      add_input(r, role, name, source->bytes, in_shares(r, role, name, size));
      break;
  }
}

static void add_sink(request *r, const char *name, const kyanite_sink *sink) {
  switch (sink->place) {
    case KYANITE_PLACE_MEMORY:
      add_output(r, KYANITE_BUFFER_OUTPUT, name, sink->bytes, KYANITE_SECRET_BYTES);
      break;
    case KYANITE_PLACE_SLOT:
      write_slot(r, sink->slot, sink->rights);
      r->command.options |= KYANITE_SECRET_SINK_SLOT << KYANITE_COMMAND_SECRET_TO_SHIFT;
      break;
    case KYANITE_PLACE_SIDELOAD:
      r->command.options |= KYANITE_SECRET_SINK_SIDELOAD << KYANITE_COMMAND_SECRET_TO_SHIFT;
      break;
    case KYANITE_PLACE_SHARES:
      add_output(r, KYANITE_BUFFER_OUTPUT, name, sink->bytes,
                 in_shares(r, KYANITE_BUFFER_OUTPUT, name, KYANITE_SECRET_BYTES));
      break;
    default: r->refused = name;
  }
}

static kyanite_status refuse(kyanite_device *device, const char *name) {
  device->last.field = name;
  return KYANITE_ERR_ARGUMENT;
}

static kyanite_status finish(request *r) {
  bool refused = r->command.supported && r->refused;
  /* A refused command goes the way of an unsupported one, which clears its outputs. */
  if (refused) r->command.supported = false;
  kyanite_status status = kyanite_run_shared(r->device, &r->command, r->shared_roles);
  return refused ? refuse(r->device, r->refused) : status;
}

uint32_t kyanite_slot_count(const kyanite_device *device) {
  return FIELD(device->caps, KYANITE_CAPS_KEY_SLOTS);
}

kyanite_status kyanite_slot_query(kyanite_device *device, kyanite_slot slot,
                                  kyanite_slot_state *state) {
  const kyanite_transport *transport = device->transport;
  state->contents = KYANITE_HOLDS_NOTHING;
  state->set = state->rights = 0;
  if (kyanite_slot_count(device) == 0) return KYANITE_ERR_UNSUPPORTED;
  if (slot >= kyanite_slot_count(device)) return refuse(device, "slot");
  kyanite_status status = kyanite_wait_idle(device);
  if (status != KYANITE_OK) return status;

  transport->write(transport->context, KYANITE_REG_SLOT, slot << KYANITE_SLOT_SOURCE_SHIFT);
  /* The zeroize pin may have made the core busy, and SLOT_STATE follows SLOT by a cycle. */
  uint32_t chosen = transport->read(transport->context, KYANITE_REG_SLOT);
  if (FIELD(chosen, KYANITE_SLOT_SOURCE) != slot) return KYANITE_ERR_BUSY;
  uint32_t value = transport->read(transport->context, KYANITE_REG_SLOT_STATE);
  state->contents = (kyanite_contents)FIELD(value, KYANITE_SLOT_STATE_KIND);
  state->set = FIELD(value, KYANITE_SLOT_STATE_SET);
  state->rights = value >> RIGHTS_SHIFT & ALL_RIGHTS;
  return KYANITE_OK;
}

static kyanite_status change_slot(kyanite_device *device, uint32_t operation, kyanite_slot slot,
                                  kyanite_rights rights) {
  request r;
  begin(&r, device, operation, 0, true);
  write_slot(&r, slot, rights);
  return finish(&r);
}

kyanite_status kyanite_slot_restrict(kyanite_device *device, kyanite_slot slot,
                                     kyanite_rights rights) {
  return change_slot(device, KYANITE_OPERATION_SLOT_RESTRICT, slot, rights);
}

kyanite_status kyanite_slot_erase(kyanite_device *device, kyanite_slot slot) {
  kyanite_status status = change_slot(device, KYANITE_OPERATION_SLOT_ERASE, slot, 0);
  return status == KYANITE_OK ? kyanite_wait_idle(device) : status;
}

kyanite_status kyanite_set_port_timeout(kyanite_device *device, uint32_t cycles) {
  if (kyanite_slot_count(device) == 0) return KYANITE_ERR_UNSUPPORTED;
  if (cycles < MIN_PORT_TIMEOUT || cycles > KYANITE_MAX_PORT_TIMEOUT) {
    return refuse(device, "cycles");
  }
  device->transport->write(device->transport->context, KYANITE_REG_PORT_TIMEOUT, cycles);
  return KYANITE_OK;
}

kyanite_status kyanite_kem_store(kyanite_device *device, kyanite_kem set, kyanite_source seed,
                                 kyanite_slot slot, kyanite_rights rights) {
  request r;
  begin_kem(&r, device, KYANITE_OPERATION_KEM_STORE, set);
  add_source(&r, KYANITE_BUFFER_SEED, "seed", &seed, KYANITE_KEM_SEED_BYTES,
             MEMORY | ENTROPY | SIDELOAD);
  write_slot(&r, slot, rights);
  return finish(&r);
}

kyanite_status kyanite_dsa_store(kyanite_device *device, kyanite_dsa set, kyanite_source seed,
                                 kyanite_slot slot, kyanite_rights rights) {
  request r;
  begin_dsa(&r, device, KYANITE_OPERATION_DSA_STORE, set);
  add_source(&r, KYANITE_BUFFER_SEED, "seed", &seed, KYANITE_SEED_BYTES,
             MEMORY | ENTROPY | SIDELOAD);
  write_slot(&r, slot, rights);
  return finish(&r);
}

kyanite_status kyanite_kem_public_key(kyanite_device *device, kyanite_kem set, kyanite_slot slot,
                                      kyanite_output ek) {
  request r;
  const kyanite_kem_sizes *sizes = begin_kem(&r, device, KYANITE_OPERATION_KEM_KEYGEN, set);
  read_slot(&r, slot);
  add_output(&r, KYANITE_BUFFER_PUBLIC_KEY, "ek", ek, sizes->ek);
  return finish(&r);
}

kyanite_status kyanite_dsa_public_key(kyanite_device *device, kyanite_dsa set, kyanite_slot slot,
                                      kyanite_output pk) {
  request r;
  const kyanite_dsa_sizes *sizes = begin_dsa(&r, device, KYANITE_OPERATION_DSA_KEYGEN, set);
  read_slot(&r, slot);
  add_output(&r, KYANITE_BUFFER_PUBLIC_KEY, "pk", pk, sizes->pk);
  return finish(&r);
}

kyanite_status kyanite_kem_generate(kyanite_device *device, kyanite_kem set, kyanite_output ek,
                                    kyanite_output dk) {
  request r;
  const kyanite_kem_sizes *sizes = begin_kem(&r, device, KYANITE_OPERATION_KEM_KEYGEN, set);
  seed_from(&r, KYANITE_SEED_SOURCE_ENTROPY);
  add_output(&r, KYANITE_BUFFER_PUBLIC_KEY, "ek", ek, sizes->ek);
  add_output(&r, KYANITE_BUFFER_PRIVATE_KEY, "dk", dk, sizes->dk);
  return finish(&r);
}

kyanite_status kyanite_dsa_generate(kyanite_device *device, kyanite_dsa set, kyanite_output pk,
                                    kyanite_output sk) {
  request r;
  const kyanite_dsa_sizes *sizes = begin_dsa(&r, device, KYANITE_OPERATION_DSA_KEYGEN, set);
  seed_from(&r, KYANITE_SEED_SOURCE_ENTROPY);
  add_output(&r, KYANITE_BUFFER_PUBLIC_KEY, "pk", pk, sizes->pk);
  add_output(&r, KYANITE_BUFFER_PRIVATE_KEY, "sk", sk, sizes->sk);
  return finish(&r);
}

kyanite_status kyanite_kem_encaps_to(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                     kyanite_source m, kyanite_output c, kyanite_sink k) {
  request r;
  const kyanite_kem_sizes *sizes = begin_kem(&r, device, KYANITE_OPERATION_KEM_ENCAPS, set);
  add_input(&r, KYANITE_BUFFER_PUBLIC_KEY, "ek", ek, sizes->ek);
  add_source(&r, KYANITE_BUFFER_SEED, "m", &m, KYANITE_SEED_BYTES, MEMORY | ENTROPY);
  add_output(&r, KYANITE_BUFFER_DATA, "c", c, sizes->c);
  add_sink(&r, "k", &k);
  return finish(&r);
}

kyanite_status kyanite_kem_decaps_to(kyanite_device *device, kyanite_kem set, kyanite_source dk,
                                     kyanite_input c, kyanite_sink k) {
  request r;
  const kyanite_kem_sizes *sizes = begin_kem(&r, device, KYANITE_OPERATION_KEM_DECAPS, set);
  add_source(&r, KYANITE_BUFFER_PRIVATE_KEY, "dk", &dk, sizes->dk, MEMORY | SLOT);
  add_input(&r, KYANITE_BUFFER_DATA, "c", c, sizes->c);
  add_sink(&r, "k", &k);
  return finish(&r);
}

kyanite_status kyanite_kem_pairwise_with(kyanite_device *device, kyanite_kem set, kyanite_source dk,
                                         kyanite_source m) {
  request r;
  const kyanite_kem_sizes *sizes = begin_kem(&r, device, KYANITE_OPERATION_KEM_PAIRWISE, set);
  add_source(&r, KYANITE_BUFFER_PRIVATE_KEY, "dk", &dk, sizes->dk, MEMORY | SLOT);
  add_source(&r, KYANITE_BUFFER_SEED, "m", &m, KYANITE_SEED_BYTES, MEMORY | ENTROPY);
  return finish(&r);
}

kyanite_status kyanite_dsa_sign_with(kyanite_device *device, kyanite_dsa set, kyanite_source sk,
                                     kyanite_source rnd, kyanite_format format, kyanite_input ctx,
                                     const kyanite_message *message, kyanite_output sig) {
  request r;
  const kyanite_dsa_sizes *sizes = begin_dsa(&r, device, KYANITE_OPERATION_DSA_SIGN, set);
  add_source(&r, KYANITE_BUFFER_PRIVATE_KEY, "sk", &sk, sizes->sk, MEMORY | SLOT);
  add_source(&r, KYANITE_BUFFER_SEED, "rnd", &rnd, KYANITE_SEED_BYTES, MEMORY | ENTROPY);
  *next_buffer(&r) = kyanite_context_buffer(format, ctx);
  add_message(&r, format, message);
  add_output(&r, KYANITE_BUFFER_DATA, "sig", sig, sizes->sig);
  return finish(&r);
}

kyanite_status kyanite_derive(kyanite_device *device, kyanite_source secret,
                              const kyanite_message *message, kyanite_sink out) {
  request r;
  begin(&r, device, KYANITE_OPERATION_DERIVE, 0, true);
  add_source(&r, KYANITE_BUFFER_SEED, "secret", &secret, KYANITE_SECRET_BYTES,
             MEMORY | SLOT | ENTROPY);
  add_message(&r, KYANITE_PURE, message);
  add_sink(&r, "out", &out);
  return finish(&r);
}
